2
xababaabayBin0