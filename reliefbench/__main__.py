from reliefbench.cli import main

main()
