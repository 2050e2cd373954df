	
Bin1JH;An<ˆ½@€Á¹µR¿:=Ç/;4\¾ØµjA¹AÃÀ¸cÀäDèDDŸ>µ<%DÎB9Bˆ>¸C<*?ÇBÔDwD°>ÀD]B