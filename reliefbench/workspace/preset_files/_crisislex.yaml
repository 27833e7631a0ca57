downloads:
  crisislex:
    files:
      2012_Colorado_wildfires-tweets_labeled.csv: 824571196d302abbf566c78715a90db24cbca66a99cbc128483b0df458ae77ab
      2012_Costa_Rica_earthquake-tweets_labeled.csv: 0b8cf3247f4d96bcb2b88e3fe04498e262c53ca4c8f5b6475ffcab2c9c7d21ea
      2012_Guatemala_earthquake-tweets_labeled.csv: 0f4792e0cd88ae64b24024641ea823e6a96832e3e29444f0a865dfff0e02e792
      2012_Italy_earthquakes-tweets_labeled.csv: 030186bed3c8088835af0984f1509ac348b0bb6e384f569c8bc04604c959e2c2
      2012_Philipinnes_floods-tweets_labeled.csv: bb1d4de39f7e69b58a539076aa2f92c9313f79fea47ec5d861f0da4b06162766
      2012_Typhoon_Pablo-tweets_labeled.csv: b8ea911d5647db7f4d0227fb453f5bbfe90750d61a734c49be3fba34bede47ea
      2012_Venezuela_refinery-tweets_labeled.csv: a2e8202857f3ce6a7a7918f29d94969dde5b97002c60133a7038ac3bb5ba46be
      2013_Alberta_floods-tweets_labeled.csv: 8fea88d320115e3ff37965b62600af70b17dc5ddf0be0700379a9fc57c8d3e12
      2013_Australia_bushfire-tweets_labeled.csv: 9b392c44e8622e10749d9bf02557b8cdf530581b67b517e475320bc1d218b9b9
      2013_Bohol_earthquake-tweets_labeled.csv: 4132aa63ab58bf551faafbc0390763c87f1389ba7c1787ebd0df841f184595b6
      2013_Boston_bombings-tweets_labeled.csv: 5b8852e468e748f4bc01e0cd46382d68aea842bff430497aea950162d69aba5f
      2013_Brazil_nightclub_fire-tweets_labeled.csv: 4e3f409b7dc6ec8e13087689aaf15d1eedeaba96b8088d3eb81cafe437142769
      2013_Colorado_floods-tweets_labeled.csv: 0d64df5705711d6bc2ada795ebd5fdce8d508b7240eb94a215151ec016995a4f
      2013_Glasgow_helicopter_crash-tweets_labeled.csv: 908248224691ae033368416c288a1a500f7ca0c9d4fbf23d7ab21ce025dc684b
      2013_LA_airport_shootings-tweets_labeled.csv: 8717be3f3c39e257f1232fcfda1d4d8d65474f9b7a2dc081a00b35d6ac7ba6cd
      2013_Lac_Megantic_train_crash-tweets_labeled.csv: 5d02b88c219e47dd7ffe1fa8bba1c770a52569ce907b45767d8be11aa789ad25
      2013_Manila_floods-tweets_labeled.csv: aeb71fd5dfa3f029b6d16cc5662990b465be1d12e5097ef0116eb69418ad0fb5
      2013_NY_train_crash-tweets_labeled.csv: 4645d66c38c9d0cfc30a5901e40649ff7438c9a7140d6c05b83f74b04eeb39d1
      2013_Queensland_floods-tweets_labeled.csv: a2e05dcccf392b69fb895fc8d5723f4853d2b4ac7b988a0b1140072342f25a71
      2013_Russia_meteor-tweets_labeled.csv: e002597279c4f79733c3b44d929c7a68acc8cbef58ea233ec5db5700ce781abe
      2013_Sardinia_floods-tweets_labeled.csv: 4dd6309dc77635e90b843f2e2c77c83a284ac0e7b068c5c9e7d166cd5bc084bc
      2013_Savar_building_collapse-tweets_labeled.csv: 6d46c4e588d3d4b8c9b4849d01bdfaea9b7d1860198c04ac73eeda73b1264d6d
      2013_Singapore_haze-tweets_labeled.csv: 0653be29e289558e427fca1f5443e063bbf496dd7e48b6f96dd5a13ebc0fc976
      2013_Spain_train_crash-tweets_labeled.csv: 279f5b3460ac8ed6fb44a05d7a7d2f10c7026cc29c0261a1b29b0fe5ec0c34f5
      2013_Typhoon_Yolanda-tweets_labeled.csv: 186577777b0ce59df15b36c5efe25c8abe8a06e9de424da0e24da8228a73d27d
      2013_West_Texas_explosion-tweets_labeled.csv: 6a875c05a5e975f1a3a07568cc6fbdef8391989aae1b9224240e1cacb156a964
    urls:
      - https://raw.githubusercontent.com/sajao/CrisisLex/d67cddd51131dbb28842209014f67cffe359ff42/data/CrisisLexT26
    folder_before: -tweets_labeled.csv

datasets:
  crisislex:
    reader: crisislex
    path: data/raw/crisislex
    about: CrisisLex T26, tweets from 26 crises of 2012 and 2013, labelled by crowd workers.
    licence: The repository is under the MIT licence.
    citation: Olteanu, Vieweg and Castillo 2015, "What to Expect When the Unexpected Happens".
