"""The HTTP face of the service. Routes stay thin: whatever touches a table runs in a worker."""
