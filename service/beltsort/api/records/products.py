"""Products: named recipes, which a lot applies when it is opened."""

from fastapi import APIRouter, HTTPException
from pydantic import Field
from sqlalchemy import Connection, delete, insert, select

from beltsort.api.access.people import Quality
from beltsort.api.changeover import Changeover
from beltsort.api.fields import Name
from beltsort.api.replies import Items
from beltsort.config import Config
from beltsort.recipe import Recipe
from beltsort.records import overruled
from beltsort.records.tables import products


class ProductRecipe(Recipe):
    model: str = Field(max_length=200)


class Product(ProductRecipe):
    name: str
    overruled_by: str | None = Field(
        None, description="Who has since replaced its model or threshold on the line."
    )


def recipe_of(connection: Connection, name: str) -> Recipe:
    if stored := _stored(connection, name):
        return Recipe.model_validate(stored)
    raise HTTPException(404, f"No product has the name {name!r}.")


def product_routes(changeover: Changeover, config: Config) -> APIRouter:
    routes, store = APIRouter(tags=["products"]), changeover.store

    @routes.get("/products")
    def list_products() -> Items[Product]:
        with store.reading() as connection:
            rows = connection.execute(select(products).order_by(products.c.name))
            marks = overruled.by_whom(connection)
            items = [Product(name=name, overruled_by=marks.get(name), **its) for name, its in rows]
        return Items(items=items)

    @routes.get("/products/{name}")
    def get_product(name: Name) -> Product:
        with store.reading() as connection:
            mark = overruled.by_whom(connection).get(name)
            return Product(name=name, overruled_by=mark, **dict(recipe_of(connection, name)))

    @routes.put("/products/{name}")
    def put_product(name: Name, recipe: ProductRecipe, who: Quality) -> Product:
        """Makes or replaces it. A lot that is open keeps the recipe that it was opened with."""
        changeover.shelf.folder(recipe.model)
        recipe.applied_to(config)
        new = recipe.model_dump()
        with store.writing() as connection:
            who.does(connection, "product", detail=name, old=_stored(connection, name), new=new)
            replace = insert(products).prefix_with("OR REPLACE")
            connection.execute(replace, {"name": name, "recipe": new})
            overruled.settle(connection, name)
        return Product(name=name, **new)

    @routes.delete("/products/{name}", status_code=204)
    def delete_product(name: Name, who: Quality) -> None:
        with store.writing() as connection:
            who.does(connection, "product", detail=name, old=dict(recipe_of(connection, name)))
            connection.execute(delete(products).where(products.c.name == name))

    return routes


def _stored(connection: Connection, name: str) -> object:
    return connection.scalar(select(products.c.recipe).where(products.c.name == name))
