"""The worker for --port python:MODULE. opcert starts it in the user's own interpreter."""

from opcert_worker.link import Link

if __name__ == "__main__":
    # The streams are taken over before anything that might print is imported.
    link = Link()
    from opcert_worker.serve import serve

    serve(link)
