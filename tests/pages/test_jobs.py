from playwright.sync_api import expect

from harness.browsers import settle
from harness.workers import ended, queue_import
from services.intake.pending import discard
from services.jobs.attempts import Attempt
from services.jobs.records import list_jobs, submit


def test_jobs_are_watched_cancelled_and_retried(server, page, tmp_path):
    def row(title):
        return page.get_by_role("row").filter(has_text=title)

    (file := tmp_path / "<b>broken.csv").write_text("no times here\n")
    page.goto(f"{server.url}/jobs")
    settle(page)
    with server.store() as store:
        with store.writing() as session:  # in no queue, so that no worker takes it
            watched = submit(session, "edit", "A watched job", None, {})
        attempt = Attempt.claim(watched.id)
        attempt.progress("Reading files", 0.4)
        expect(row("A watched job")).to_contain_text("Reading files40%")
        cancel = page.get_by_role("button", name="Cancel: A watched job")
        cancel.focus()
        attempt.progress("Mining rules", 0.1)
        expect(row("A watched job")).to_contain_text("Mining rules10%")
        expect(cancel).to_be_focused()
        page.keyboard.press("Enter")
        expect(row("A watched job")).to_contain_text("Cancelled")
        assert not attempt.is_current()

        failed = ended(queue_import(file))
        expect(row("Import <b>broken.csv")).to_contain_text(failed.error)
        page.get_by_role("button", name="Retry: Import <b>broken.csv").click()
        expect(page.get_by_text("The job is queued again.")).to_be_visible()
        [again] = list_jobs(title=failed.title)
        assert again.id != failed.id and ended(again).error == failed.error
        expect(page.get_by_role("button", name="Retry: Import <b>broken.csv")).to_be_visible()
        discard(again)
        expect(page.get_by_role("button", name="Retry: Import <b>broken.csv")).to_have_count(0)
        page.goto(f"{server.url}/imports/{again.id}")
        expect(page.get_by_text("Coload no longer has its files.")).to_be_visible()
        expect(page.get_by_text("The upload is kept")).to_have_count(0)
