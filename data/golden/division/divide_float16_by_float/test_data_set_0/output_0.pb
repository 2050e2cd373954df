BoutJ‰j
E:ô,@
PAÿ™]@Rl	AÉcB