"""Settles what the numbers of each series mean, where the files leave it open.

`sensors` is the entry point. It takes a sample of each series (`samples`), and from that infers its
unit (`units`), whether it is a counter (`running_totals`), its step (`intervals`) and whether it
has rows only when its value changes (`change_logs`).
"""
