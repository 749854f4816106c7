import pytest

from harness.files import four_appliances, write_table
from harness.stores import run_jobs
from services.access import tokens, users
from tests.services.web.conftest import PASSWORD


@pytest.mark.parametrize("method", ["get", "post", "delete"])
@pytest.mark.parametrize("path", ["/api/v1/house", "/api/v2/houses", "/api/houses"])
def test_a_mistyped_path_is_not_blamed_on_a_valid_token(sqlite_store, app, method, path):
    users.add_user("nightly", "analyst", PASSWORD)
    token = {"Authorization": f"Bearer {tokens.new_api_token('feed', 'nightly')}"}
    ask = getattr(app.test_client(), method)
    assert (ask(path, headers=token).status_code, ask(path).status_code) == (404, 401)


def test_a_repeated_list_is_joined_and_any_other_repeat_refused(sqlite_store, client, tmp_path):
    path = write_table(tmp_path / "a.csv", four_appliances(days=1))
    form = {"file": path.open("rb"), "leave_out": ["tv", "lamp"]}
    job = client.post("/api/v1/houses?leave_out=kettle", data=form).json
    run_jobs("import")
    [made] = client.get(f"/api/v1/jobs/{job['id']}").json["runs"]
    appliances = client.get(f"/api/v1/houses/{made['house']}").json["appliances"]
    assert [each["key"] for each in appliances] == ["fridge"]
    refusal = client.post("/api/v1/houses", data={"name": ["A", "B"]})
    assert refusal.json == {"error": "“name” is given more than once."}
