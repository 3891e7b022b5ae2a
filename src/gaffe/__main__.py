from gaffe._cli.main import main

main()
