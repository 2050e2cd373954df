Bin0JœOPQRSTUV	W
XYZ[\]^_`abcdefghijklm n!o"p#q$r%s&t'u(v)w*x+y,z-{.|/}0~12€34‚5ƒ6„7…8†9‡:ˆ;‰<Š=‹>Œ?@ABC‘D’E“F”G•H–I—J˜K™LšM›Nœ