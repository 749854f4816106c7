"""What pages are drawn with: blocks, controls, charts and wording.

Components may read the data types of analytics, but never query the store or run an analysis.
"""
