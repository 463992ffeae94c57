from s2learn.cli import main

if __name__ == "__main__":
    main(prog_name="s2learn")
