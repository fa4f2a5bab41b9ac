from piragua.cli import main

main()
