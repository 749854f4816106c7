"""Which appliances are used together: same-hour rules, follow-on rules and clusters.

"The associations paper" is *Mining Temporal Patterns to Discover Inter-Appliance Associations
Using Smart Meter Data*, Big Data and Cognitive Computing 3(2), 20, 2019, doi 10.3390/bdcc3020020.

    §3.1, the usage matrix       model/usage.py, packed for counting in bits.py
    §3.2, Eq. 1 to 4             measures.py, tabulated in utility.py
    §3.3, Eq. 5 to 7             measures.py
    §3.3, Algorithms 1 and 2     counts.py counts every pair, and rules.py applies the limits
    §3.3, clustering             clusters.py, with the measures in distances.py

The tests of significance and the follow-on rules are not from the paper. Throughout, x is a
rule's antecedent and y its consequent, and appliances are named by their keys. They are the
house's `loads`, in that order, so the mains is never one of them.
"""
