"""Wire protocols and their clients, each written once against Host."""
