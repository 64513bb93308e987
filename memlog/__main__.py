from memlog.cli.app import main

main()
