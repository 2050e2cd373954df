Bin0JP4
7 5
¨D¨,ä