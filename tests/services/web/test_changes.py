from harness.files import four_appliances, write_table
from harness.stores import import_file, run_jobs


def test_a_correction_is_made_and_taken_back_once(sqlite_store, client, tmp_path):
    run = import_file(write_table(tmp_path / "a.csv", four_appliances(days=2)))
    house = f"/api/v1/houses/{run.house_id}"

    def keys():
        return [each["key"] for each in client.get(house).json["appliances"]]

    assert client.post(f"{house}/corrections", data={"remove": "oven"}).status_code == 400
    job = client.post(f"{house}/corrections", data={"remove": "lamp", "units": '{"tv": "kW"}'})
    run_jobs("correction")
    [made] = client.get(f"/api/v1/jobs/{job.json['id']}").json["runs"]
    assert keys() == ["tv", "kettle", "fridge"]

    tries = [client.post(f"{house}/undo", data={"run": made["run"]}) for _ in range(2)]
    assert [each.status_code for each in tries] == [201, 409]
    assert keys() == ["tv", "lamp", "kettle", "fridge"]
    assert client.post(f"{house}/undo", data={"to": 2}).status_code == 201
    assert keys() == ["tv", "kettle", "fridge"]
