
BoutJIBš¹$Aš¹š¹: