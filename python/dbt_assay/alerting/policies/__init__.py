"""The code of the built-in policies that need any. The table in `model/policies.py` names these modules.

A module defines `HOOKS` for a monitor (see `monitors.Hooks`), or `CHECK` for a whole policy (see `monitors.Check`).
"""
