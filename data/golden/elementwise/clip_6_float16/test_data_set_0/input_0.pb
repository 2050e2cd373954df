
Bin0JIB`½$AUÃGÂ: