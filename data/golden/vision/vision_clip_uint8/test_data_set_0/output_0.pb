BoutJ


ddM