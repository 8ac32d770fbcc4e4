"""Named tokens."""

from fastapi import APIRouter

from beltsort.api.access.people import Operator, People, Quality, Role
from beltsort.api.fields import Body, Name
from beltsort.api.replies import Items


class Holder(Body):
    name: Name
    role: Role


class NewToken(Holder):
    token: str


def token_routes(people: People) -> APIRouter:
    routes = APIRouter(tags=["people"])

    @routes.get("/me")
    async def get_holder(who: Operator) -> Holder:
        """Whose token this is."""
        return Holder(name=who.name, role=who.role)

    @routes.get("/tokens")
    async def list_tokens(_: Quality) -> Items[Holder]:
        return Items(items=[Holder(name=name, role=role) for name, role in people.roles.items()])

    @routes.post("/tokens", status_code=201)
    def make_token(holder: Holder, who: Quality) -> NewToken:
        """The token is shown only this once."""
        return NewToken(**dict(holder), token=people.admit(holder.name, holder.role, who))

    @routes.delete("/tokens/{name}", status_code=204)
    def revoke_token(name: Name, who: Quality) -> None:
        people.revoke(name, who)

    return routes
