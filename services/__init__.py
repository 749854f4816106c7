"""What joins the layers. Pages, the API and the command line all call these."""
