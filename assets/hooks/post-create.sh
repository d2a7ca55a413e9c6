#!/bin/sh
# Runs in a new feature's worktree, in the `hook` window of its session, while its team starts.
# This is the place to install dependencies. $PM_PORT is the first of ten ports that are its own.
