from playwright.sync_api import expect


def question(page, title):
    return page.get_by_role("dialog", name=title)


def answer(page, title, button):
    """Answer a confirmation with a double click, which must count as one."""
    question(page, title).get_by_role("button", name=button, exact=True).dblclick()
    expect(question(page, title)).to_have_count(0)
