BoutJÜOPQRSTV	W
XYZ[]^_`acdefgOPQRSTV	W
XYZ[]^_`acdefgijklm n"p#q$r%s&t'u)w*x+y,z-{/}0~12€3ijklm n"p#q$r%s&t'u)w*x+y,z-{/}0~12€35ƒ6„7…8†9‡:ˆ<Š=‹>Œ?@AC‘D’E“F”G•I—J˜K™LšM›