"""A typed card's answer to the key by which the card's script judges what is typed."""
