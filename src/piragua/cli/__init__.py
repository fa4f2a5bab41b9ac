"""The `piragua` command. `app` gathers the commands; each module beside it has one group."""


def main() -> None:
    from piragua.cli.app import run

    run()
