"""The watcher: it polls backends and runs passes when they are due."""
