# Model-written messages that stand in for an inbox. No one sent them, and no native speaker has checked them.
# They have no labels. They show which words are common in any request, and so say nothing about its subject.
English: |
  We need help please, we are in the street with our children and nobody has come to see us
  Good morning, I would like to know where I can register my family for assistance
  Please send us some tents, it rains every night and we have nowhere to sleep.
  I am a driver and I have a licence, how can I find work with an organisation?
  Thank you for the information, may God bless you all.
  We are about 300 people in the yard of the school and we have not received anything.
  When will the schools open again in the capital?
  My house is destroyed and I lost everything, what can you do for me?
  We need food and water in our area, please do something for us.
  Is it true that there will be another earthquake this week?
  There are many people here who need medicine, some of them are very sick
  I did not understand the message that you sent me, can you say it again?
  Hello, I am a victim too. I have four children and I do not have any money.
  We have a committee in the neighbourhood, who can we talk to about the distribution?
  Please, we need tarps, soap and clothes for the people of the camp.
  I want more information about the weather for today and tomorrow.
  The road to the village is blocked, so the trucks can't get to us
  Help us please, we are in the second section near the church.
  I am looking for my brother, I have no news of him since Tuesday.
  We don't have anything, we need your help as soon as possible
  Where can I get a card so that I can receive aid?
  The people in our zone are asking why no authority has visited them.
  I left the city and I am now in the countryside with my family, how can we get help here?
  We need toilets and someone to collect the rubbish, the smell is very bad.
  Can I go back and sleep inside my house if it has a few cracks?
  I would like to volunteer, I speak English, French and Spanish
  Good evening. We are hungry, we have been waiting for days. Thanks
  Please tell me which banks are open and if I can get a transfer
  We need security at night because there are thieves in the camp
  My name is Marie and I live on the main street, number 12, please call me.
  What should we do when there is a storm?
  There is no electricity in the whole town, and we can't charge our phones
  We are 45 families on the football field, we need shelter, blankets and a doctor
  I lost my passport and my birth certificate, where do I go to have them made again?
  They give everything to the same people and the rest of us get nothing
  Please don't forget us, we are also victims and we are suffering a lot.
  I need a job to take care of my mother and my sisters.
  How many people died in all? I heard a number on the radio.
  We need help at the orphanage, there are 60 children and some babies.
  Can you put some credit on my phone please?
  The river has come up again and it has taken the gardens and the animals
  We are still waiting for an answer from you, thank you in advance
  I am a student and my university collapsed, is there a scholarship for us?
  S.O.S we need aid in the hills behind the market, no one has been there yet.
  My wife is pregnant and we are sleeping outside, we need a tent please
  Is the airport open? I have a ticket for Friday.
  The water is not good to drink here and the children have stomach aches
  We would like you to come and see the situation in which we are living.
  Good afternoon to the whole team, you are doing a good job.
  I need information on the programme that pays people to clean the streets
  There is a body under the building next to us and it has not been removed.
  We need mosquito nets, lamps, mattresses and other things
  What is the government going to do for those who lost their business?
  Please help me, I am alone with a baby and I don't know what to do
  In our town we have received many people from the capital, and they need everything.
  This message is not complete, I will send the rest later.
  Where are they giving out food today? We have not found any
  We have a problem in our area, we need someone to come and talk with us.
  I am a nurse and I am available to work in any hospital.
  The prices at the market have doubled and we can't buy anything
  We need help, we need it now, there are old people and children with us.
  Will it rain in the north tonight?
  I sent you a lot of messages and you never answered me.
  Our address is the corner of the second street, across from the petrol station.
  We need materials to repair our roofs before the rainy season
  I would like to know if the embassy is giving visas
  God will protect the country, let us pray together.
  We are in need of assistance, the houses are all damaged and we have no place to go.
  My foot was hurt by a wall and I haven't seen a doctor yet.
  Please give me the phone number of the Red Cross.
  We are a group of young people and we want to help our community
  Nobody thinks about us in the provinces, we need your support too.
  How can I protect my children from diseases?
  We ask all the organisations to bring us what they can, we are dying here.
  I felt a shake this morning, was it an aftershock?
  We need diapers and milk for the babies, and hygiene kits for the women
  The police station and the town hall are closed, who is in charge?
  Hi, I need some help for my family, there are 9 of us in the house.
  What time does the distribution start, and what do I have to bring?
  We have no seeds and no tools, and it is time to plant
  Please send help to the camp by the bridge, we are more than 2000 people.
  Ok thanks, I got it
  We can't take it any more, please come quickly, we are counting on you.
  I want to know if the phone company will give us free minutes.
  We need water, tents and medicine. We are at the end of the avenue.
  The teachers have not been paid for three months.
  I have a truck that I can rent to an organisation.
  People are fighting in the line and the old ones can't get through.
  We didn't get the coupons, they are selling them instead of giving them.
  I need a place to stay because the owner of the land wants us to leave.
  Officials say the bridge will stay closed until the engineers have checked it.
  Our thoughts and prayers are with everyone affected by this disaster.
  Death toll rises to 31 as the search goes on, the governor said on Monday
  You can donate to the relief fund online, every little bit helps.
  Residents of low areas are told to leave now, stay safe everyone.
  Here are some photos of the damage in the centre of the city
  Thousands of homes are still without power after the storm
  Volunteers are needed tomorrow at 8 to pack relief goods at the gym
  So sad to see the news today, I hope that my friends there are all right
  The emergency services have set up a hotline for the families
  We need food in the camp, the children have not eaten since yesterday.
  Please, we have no food and no tents, we are sleeping in the rain!
  I live on 4th street with 7 people, we need some food
  We haven't received any food in our area. Where can we find it?
  We need tents, food and medicine for about 500 people.
  My house fell down and I have no money to buy food, help me.
  There is no water in our part of town, what can we do?
  Send us food please, we are starving.
  I need a tent and some food for my family, thank you.
  The food that they give out never gets to us, and our houses are gone.
Haitian Creole: |
  Nou bezwen ed tanpri, nou nan lari a ak timoun yo e pesonn poko vin we nou
  Bonjou, mwen ta renmen konnen ki kote pou m enskri fanmi m.
  Tanpri voye kek tant pou nou, lapli ap tonbe chak swa nou pa gen kote pou nou domi.
  Mwen se chofe, mwen gen lisans, kijan pou m fe jwenn yon travay?
  Mesi pou enfomasyon an, ke Bondye beni nou tout
  Nou se 300 moun nan lakou lekol la, nou poko jwenn anyen.
  Kile lekol ap louvri nan kapital la?
  Kay mwen kraze, mwen pedi tout bagay, kisa nou ka fe pou mwen?
  Nou bezwen manje ak dlo nan zon nan, fe yon jan pou nou souple
  Eske se vre ap gen yon lot tranbleman de te semenn sa a?
  Gen anpil moun isit la ki bezwen medikaman, gen ladan yo ki malad anpil
  Mwen pa konprann mesaj nou voye a
  Bonswa, mwen se yon viktim tou. Mwen gen 4 pitit e mwen pa gen kob.
  Nou gen yon komite nan katye a, ak kiyes pou nou pale pou distribisyon an?
  Svp nou bezwen prela, savon ak rad pou moun ki nan kan an
  Mwen vle plis enfomasyon sou tan an pou jodi a.
  Wout la bloke, machin yo pa ka rive jwenn nou.
  Ede nou souple, nou nan 2em seksyon bo legliz la
  M ap cheche fre m, mwen pa gen nouvel li depi madi
  Nou pa gen anyen, nou bezwen ed nou pi vit ke posib
  Ki kote mwen ka jwenn yon kat pou m ka resevwa ed?
  Moun nan zon nan ap mande poukisa okenn otorite pa janm pase
  Mwen kite potoprens, kounye a mwen nan pwovens ak fanmi m, koman nou ka jwenn ed?
  Nou bezwen twalet ak moun pou ranmase fatra yo.
  Eske mwen ka antre domi andedan kay la si li fisire?
  Mwen ta renmen travay kom volonte, mwen pale angle, franse ak panyol.
  Bonswa. Nou grangou, sa fe plizye jou n ap tann. Mesi.
  Di m ki bank ki louvri silvouple.
  Nou bezwen sekirite paske gen vole nan kan an leswa
  Mwen rele Mari, mwen abite nan gran ri nimewo 12, rele m tanpri.
  Kisa pou nou fe le gen siklon?
  Pa gen kouran nan tout vil la, nou pa ka chaje telefon nou
  Nou se 45 fanmi sou teren foutbol la, nou bezwen abri, dra ak dokte.
  Mwen pedi paspo m ak batiste m, ki kote pou m al refe yo?
  Se toujou menm moun yo ki jwenn, nou menm nou pa janm jwenn anyen.
  Pa bliye nou tanpri, nou se viktim tou e n ap soufri anpil
  Mwen bezwen yon djob pou m okipe manman m ak se m yo.
  Konbyen moun ki mouri antou?
  Nou bezwen ed nan ofelina a, gen 60 timoun
  Eske nou ka mete yon ti kat sou telefon nan pou mwen svp?
  Rivye a desann anko, li pote jaden ak bet yo ale.
  N ap tann repons nou toujou, mesi davans.
  Mwen se etidyan, inivesite m nan kraze, eske gen bous pou nou?
  SOS nou bezwen sekou nan mon deye mache a, pesonn poko rive la
  Madanm mwen ansent epi se deyo nou domi, nou bezwen yon tant.
  Eske ayewopo a louvri? mwen gen yon tike pou vandredi.
  Dlo a pa bon pou bwe, timoun yo gen vant fe mal
  Nou ta renmen nou vin we nan ki sitiyasyon n ap viv.
  Bonswa tout ekip la, nou ap fe yon bon travay
  Mwen bezwen enfomasyon sou pwogram netwayaj lari a.
  Gen yon kadav anba kay ki bo kote nou an, yo poko retire l.
  Nou bezwen moustike, lanp, matla ak lot bagay.
  Kisa leta ap fe pou moun ki pedi komes yo?
  Ede m tanpri, mwen poukont mwen ak yon ti bebe, m pa konn sa pou m fe.
  Nan komin nan nou resevwa anpil moun ki soti potoprens, yo bezwen tout bagay.
  Ki kote y ap bay manje jodi a? nou poko jwenn.
  Nou gen gwo pwoblem nan lokalite a, nou bezwen yon moun vin pale ave n
  Mwen se enfimye, mwen disponib pou m travay nenpot kote.
  Tout bagay vin che nan mache a, nou pa ka achte anyen.
  Nou bezwen ed, nou bezwen l kounya, gen granmoun ak timoun avek nou
  Eske lapli ap tonbe nan no aswe a?
  Mwen voye anpil mesaj ba nou, nou pa janm reponn mwen.
  Adres nou se delma 33, ri dezyem nan, anfas ponp gaz la.
  Nou bezwen tol ak bwa pou nou repare kay yo avan sezon lapli a.
  Mwen ta renmen konnen si anbasad la ap bay viza
  Bondye ap pwoteje peyi a, ann priye ansanm
  Nou nan bezwen, tout kay yo kraze e nou pa gen kote pou n ale.
  Yon mi tonbe sou pye m, mwen poko we dokte.
  Ban m nimewo kwa wouj la souple.
  Nou se yon gwoup jen, nou vle ede kominote a.
  Pesonn pa panse ak nou nan pwovens, nou bezwen sipo nou tou.
  Kijan pou m pwoteje pitit mwen kont maladi?
  Nou mande tout oganizasyon yo pote sa yo kapab pou nou, n ap mouri.
  Mwen santi yon sekous maten an, eske se te yon replik?
  Nou bezwen kouchet ak let pou ti bebe yo.
  Komisarya a ak meri a femen, kiyes ki responsab?
  Alo mwen bezwen yon ti ed pou fanmi m, nou 9 nan kay la.
  A kile distribisyon an ap komanse e kisa pou m pote?
  Nou pa gen semans ni zouti, epi se le pou nou plante.
  Tanpri voye ed nan kan ki bo pon an, nou plis ke 2000 moun.
  Ok mesi anpil.
  Nou pa kapab anko, vini vit tanpri, se sou nou nou konte
  Nou bezwen dlo, tant ak medikaman. Nou nan kafou, nan fen riyel la.
  Pwofese yo pa touche depi 3 mwa.
  Moun yo ap goumen nan liy nan, granmoun yo pa ka pase
  Nou pa jwenn kat yo, se vann y ap vann yo
  Mwen bezwen yon kote pou m rete paske met teren an mande nou ale
  Nou menm ki leogane nou pa jwen anyen ditou, nou bezwen nou pote nou sekou.
  Mw ta renmen jwen ed svp, mw pa gen anyen pou m bay timoun yo
  Nap mande nou pou nou panse ak nou nan zon sa a, bagay yo pa bon menm
  Bonjour, nous avons besoin d'aide dans notre zone, merci de votre comprehension.
  Je suis une victime, j'aimerais savoir ce que je dois faire pour trouver de l'aide
  Nous sommes dans un camp avec des enfants, nous n'avons rien recu, aidez nous svp
  Je voudrais avoir des informations sur le travail et sur les ecoles.
  On a besoin de tentes et de soins pour les sinistres de la commune.
  Nou bezwen manje nan kan an, timoun yo pa manje depi ye.
  Tanpri nou pa gen manje ni tant, se anba lapli n ap domi!
  Mwen rete ri 4 ak 7 moun, nou bezwen yon ti manje
  Nou bezwen tant, manje ak medikaman pou 500 moun.
  Kay mwen tonbe e m pa gen kob pou m achte manje, ede m.
  Mwen bezwen yon tant pou fanmi m, mesi.
French: |
  Nous avons besoin d'aide s'il vous plaît, nous sommes dans la rue avec les enfants.
  Bonjour, je voudrais savoir où je peux inscrire ma famille.
  Envoyez-nous des tentes, il pleut chaque nuit et nous n'avons pas où dormir.
  Je suis chauffeur, comment trouver du travail dans une organisation ?
  Merci pour l'information, que Dieu vous bénisse.
  Nous sommes 300 personnes dans la cour de l'école et nous n'avons rien reçu.
  Quand est-ce que les écoles vont rouvrir ?
  Ma maison est détruite et j'ai tout perdu, que pouvez-vous faire pour moi ?
  Nous avons besoin de nourriture et d'eau dans notre quartier.
  Il y a beaucoup de gens ici qui ont besoin de médicaments.
  Bonsoir, je suis aussi une victime. J'ai quatre enfants et je n'ai pas d'argent.
  Svp il nous faut des bâches, du savon et des habits pour le camp.
  La route du village est coupée, les camions ne peuvent pas passer
  Aidez-nous, nous sommes près de l'église et personne n'est venu.
  Je cherche mon frère, je suis sans nouvelles de lui depuis mardi.
  Nous n'avons plus rien, nous avons besoin de votre aide au plus vite.
  Où est-ce que je peux avoir une carte pour recevoir de l'aide ?
  On a besoin de latrines et de quelqu'un pour ramasser les ordures
  Nous avons besoin de sécurité la nuit, car il y a des voleurs sur le site.
  Il n'y a pas de courant dans toute la ville depuis trois jours.
  Nous sommes 45 familles sur le terrain, il nous manque des couvertures et un médecin.
  Ce sont toujours les mêmes qui reçoivent, et nous on n'a rien.
  Ne nous oubliez pas, nous souffrons beaucoup ici
  Nous attendons toujours votre réponse, merci d'avance.
  Ma femme est enceinte et nous dormons dehors, aidez-moi s'il vous plaît.
  Nous demandons aux autorités de venir voir notre situation.
  Nous avons besoin de moustiquaires, de lampes et de matelas
  À quelle heure commence la distribution, et que faut-il apporter ?
  Les prix ont doublé au marché et on ne peut plus rien acheter.
  Je vous ai envoyé plusieurs messages mais vous ne répondez pas.
  Nous n'avons pas de semences ni d'outils pour les champs
  J'ai besoin d'un endroit où rester avec ma famille.
  Toutes nos pensées vont aux victimes de cette catastrophe.
  Le bilan s'élève à 31 morts, selon la préfecture
  Des milliers de foyers sont encore privés d'électricité après la tempête.
Spanish: |
  Necesitamos ayuda por favor, estamos en la calle con los niños y no ha venido nadie.
  Buenos días, quisiera saber dónde puedo registrar a mi familia.
  Por favor manden carpas, llueve todas las noches y no tenemos dónde dormir.
  Soy chofer, ¿cómo puedo conseguir trabajo con una organización?
  Gracias por la información, que Dios los bendiga.
  Somos 300 personas en el patio de la escuela y no hemos recibido nada.
  ¿Cuándo van a abrir las escuelas?
  Mi casa quedó destruida y lo perdí todo, ¿qué pueden hacer por mí?
  Necesitamos comida y agua en nuestro barrio
  Hay mucha gente aquí que necesita medicinas.
  Buenas tardes, yo también soy damnificada. Tengo cuatro hijos y no tengo dinero.
  Nos hacen falta lonas, jabón y ropa para la gente del albergue.
  El camino al pueblo está cortado y los camiones no pueden pasar
  Ayúdennos, estamos cerca de la iglesia, es urgente.
  Busco a mi hermano, no sé nada de él desde el martes
  No tenemos nada, necesitamos su apoyo lo más pronto posible.
  ¿Dónde me dan una tarjeta para recibir la ayuda?
  Se necesitan baños y alguien que recoja la basura.
  Necesitamos seguridad de noche porque hay robos en la zona.
  No hay luz en toda la ciudad desde hace tres días.
  Somos 45 familias en la cancha, necesitamos cobijas y un médico.
  Siempre les dan a los mismos y a nosotros no nos llega nada.
  No se olviden de nosotros, estamos sufriendo mucho.
  Seguimos esperando su respuesta, muchas gracias
  Mi esposa está embarazada y dormimos afuera, ayúdenme por favor
  Pedimos a las autoridades que vengan a ver nuestra situación.
  Necesitamos mosquiteros, lámparas y colchones para la comunidad.
  ¿A qué hora empieza la entrega y qué tengo que llevar?
  Los precios subieron en el mercado y ya no podemos comprar nada.
  Les he mandado varios mensajes pero no me contestan
  No tenemos semillas ni herramientas para sembrar
  Necesito un lugar donde quedarme con mi familia
  Nuestras oraciones están con las víctimas de esta tragedia.
  Sube a 31 el número de muertos, según el gobierno
  Miles de hogares siguen sin electricidad tras la tormenta.
