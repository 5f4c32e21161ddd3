"""What the sources' clients share: requests, HTTP, retries and pacing."""
