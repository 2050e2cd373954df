
Bin1J šB3@zLK3ÅfÁ3JæMHšH€H3IMFªS³L