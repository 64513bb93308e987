from memlog.cli.entry import main

main()
