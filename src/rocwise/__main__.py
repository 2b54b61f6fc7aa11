"""`python -m rocwise` is the same as the `rocwise` command."""

from rocwise._command.main import main

if __name__ == "__main__":
    main()
