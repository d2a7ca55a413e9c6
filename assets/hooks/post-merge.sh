#!/bin/sh
# Runs in the base's worktree after $PM_MERGED_FEATURE was merged, in the `hook` window of its session.
# $PM_FEATURE is empty if the base is main.
