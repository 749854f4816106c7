"""Houses and groups with known loads, given by the hour."""

import numpy as np

from analytics.analyses import GroupAnalyses
from analytics.analyses.group import GroupSubject
from analytics.analyses.sizing import own_participation
from analytics.analyses.subject import Subject
from analytics.portfolio.summarising import summarise


def subject_of(house):
    return Subject(house, {each.key: each.name for each in house.appliances})


def summary_of(house):
    subject = subject_of(house)
    return summarise(subject.load_history(), own_participation(subject))


def group_of(**houses):
    subjects = {name: subject_of(each) for name, each in houses.items()}
    group = GroupAnalyses()
    group._subject = GroupSubject({name: name for name in houses}, subjects.__getitem__)
    return group


def evenings(watts, hour=18):
    """Minutes of a load that draws each day's watts for one hour."""
    table = np.zeros((len(watts), 24))
    table[:, hour] = watts
    table[np.isnan(table).any(axis=1)] = np.nan
    return table.ravel().repeat(60)
