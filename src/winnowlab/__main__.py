from winnowlab.cli.app import main

main()
