"""What demand-response events delivered.

`participants` takes the meters from each house, `cohorts` adds up those that reported in an event,
and `measuring` gives each sum its `baselines`. `timing` lays an event on the clock's hours.
`delivery` turns all that into kW and kWh, and `appliances` shares them out. A `study` joins these
for a house or a group, and `tables` gives its frames.
"""
