"""What a worker runs once it is forked."""

from multiprocessing import forkserver

from services.cli import main


def work(key):
    forkserver._forkserver._forkserver_authkey = key  # The server forks only for those who have it.
    main(["worker"])
