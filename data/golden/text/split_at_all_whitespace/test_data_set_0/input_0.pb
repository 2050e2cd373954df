2	a 
bcBin0