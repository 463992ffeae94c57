"""What the command, the page and a notebook all say about a campaign."""
