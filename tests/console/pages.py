"""Steps that the tests of several pages share."""

from playwright.sync_api import expect


def token_of(client, name=None, role="operator"):
    """The client's own token, or a new one for this name."""
    if name:
        return client.post("/v1/tokens", json={"name": name, "role": role}).json()["token"]
    return client.headers["Authorization"].removeprefix("Bearer ")


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def figure(page, label):
    return page.locator(".tile", has=page.get_by_text(label, exact=True)).locator(".value")


def answer(page, action, **fields):
    """Fills in the dialog, by its fields' names, and waits until it has been taken."""
    dialog = page.get_by_role("dialog").filter(has=page.get_by_role("button", name=action))
    for name, value in fields.items():
        dialog.locator(f"[name={name}]").fill(str(value))
    press(dialog, action)
    expect(dialog).to_have_count(0)
