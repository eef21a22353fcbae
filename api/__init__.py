"""The scripts that compile the dashboard and the descriptions into the daemon."""
