import io

from services.access import passwords, tokens


def test_the_first_admin_and_the_rest(sqlite_store, coload, refusal, monkeypatch):
    typed = ["short", "the first password", "the second password", "the third password"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*typed, typed[3]])))
    assert "between 12 and" in refusal("users", "add", "ops")
    coload("users", "add", "ops")
    coload("users", "add", "feed")
    assert coload("users", "list") == "feed\tanalyst\nops\tadmin\n"

    coload("users", "role", "feed", "Viewer")
    token = coload("users", "token", "feed").strip()
    assert tokens.holder("api", token).level.name == "VIEWER"
    assert "'API token' still works" in coload("users", "password", "feed", "--keep-tokens")
    assert tokens.holder("api", token)
    assert "'API token' has ended" in coload("users", "password", "feed")
    assert (
        passwords.check_password("feed", typed[3], "here") and tokens.holder("api", token) is None
    )
    coload("users", "token", "feed")
    assert "Guest links ended: 0. API tokens ended: 1." in coload("users", "remove", "feed")
    assert "no user called" in refusal("users", "remove", "feed")
