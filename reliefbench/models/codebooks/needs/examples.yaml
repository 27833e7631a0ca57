# Model-written messages from which `needs` learns. No one sent them, and no native speaker has checked them.
# A key lists all that holds for the messages under it, one on each line:
#   threat     someone's life is in danger now
#   request    it tells of a need that the sender, or people near them, still have
#   the rest   labels of `needs`. A key that starts with "none" only says what kind of messages follow.
english:
  threat request medical: |
    My son stopped breathing and his lips are blue
    The baby has gone limp and will not wake up
    She collapsed and I cannot find a pulse
    My father is clutching his chest and sweating, he can hardly speak
    I think my husband is having a heart attack
    Half of her face has dropped and she cannot move her arm or talk
    He is unconscious and does not respond when we shake him
    There is blood everywhere and we cannot stop it
    His leg was cut off by the roofing sheet, he is losing so much blood
    My daughter is choking, she cannot get any air
    The child has been having fits for twenty minutes
    A snake bit my brother and his leg is swelling fast
    My little girl drank kerosene and is vomiting and drowsy
    The children swallowed rat poison
    He took all the pills in the bottle and I can't wake him
    Her throat is closing after a bee sting
    My mother is diabetic, has had no insulin for four days and is now barely conscious
    Grandfather's oxygen tank will run out in an hour
    The power is off and my son's ventilator battery is almost empty
    I have missed three dialysis sessions, I am swollen and cannot breathe lying down
    He touched the fallen cable and is lying there not moving
    A boy was struck by lightning in the field, he is not moving
    The pot of boiling oil fell on the toddler, her skin is coming off
    A man is badly burnt over his whole body and is still alive
    She has watery diarrhoea since the night, her eyes are sunken and she no longer answers
    My baby is burning with fever, his neck is stiff and he is shaking
    The newborn is cold and too weak to suck or cry
    The child is only skin and bones and has stopped opening his eyes
    He is vomiting blood
    She is coughing up blood and gasping
    I can't breathe
    cant breath pls come
    My sister has an asthma attack, the inhaler is empty and she is turning grey
    He fell from the roof on his head and blood is coming from his ears
    A wall fell on the old woman and she is barely alive
    We pulled a girl out of the river and she isn't breathing
    The bus overturned, many people are lying on the road badly hurt
    A truck hit my nephew, he is not moving, come quickly
    An iron rod has gone through his stomach
    The wound has turned black and smells, he is delirious with fever
    The whole family fainted in the room with the generator
    My wife is dying, please send someone now
    He will not last the night without help
    She is getting weaker every minute, I am afraid we are losing her
    The old man collapsed in the heat, his skin is hot and dry and he makes no sense
    The baby is frozen stiff and has stopped shivering
    We need blood urgently, the patient will die without a transfusion
    Send an ambulance now, it is a matter of life and death
    My chest hurts terribly and my left arm is numb
    Mum won't wake up. I am nine. What do I do
    Dad fell down and is making strange noises and his eyes rolled back
    A dog tore open the child's neck
    Stung by a scorpion, my two year old is foaming at the mouth
    Several people are in critical condition here and there is no doctor
    Good evening, sorry to disturb, we are in block C behind the school, my aunt has been lying on the floor since noon and we cannot rouse her
    Her heart has stopped, we are doing compressions
    my friend overdosed he is barely breathing
    People are dying of cholera in our camp, three more are in agony now
    He stepped on a mine and his foot is gone
    Shrapnel hit my mother in the belly, she is bleeding heavily
    My wife has been in labour for two days and the baby will not come out
    The baby is coming feet first and there is no midwife
    She gave birth an hour ago and the bleeding does not stop
    The cord is around the baby's neck
    My waters broke at seven months and I am bleeding a lot, I am alone
    A pregnant woman is having convulsions in the tent next to ours
    The placenta has not come out and she is fainting
    A woman is giving birth in the street and something is wrong
    The baby was just born and is not crying or moving
    I am eight months pregnant with terrible pain and blood running down my legs
    I am going to end my life tonight
    I don't want to live any more, I have the rope ready
    I have decided to die. Tell my children I am sorry
    There is no reason to go on, I will take all these tablets
    My brother is on the bridge and says he will jump
    She cut her wrists
    I keep thinking of suicide and today I think I will do it
    Everyone would be better off without me. This is my last message. Goodbye
    My neighbour drank pesticide because he lost everything
    I will poison myself and my kids, I cannot bear it any longer
    We found him hanging, he is still warm
    I wish I were dead, I am going to hurt myself
    My daughter locked herself in and says she will kill herself
    I just want to go to sleep and never wake up again
    The toddler put a coin in his mouth and now he is silent and turning purple
    Our baby is breathing very fast, her ribs suck in and she will not feed
    My daughter's face and tongue are swelling after eating peanuts
    Grandma is making a gurgling sound and her hands are cold
    He suddenly cannot see or stand and his words are jumbled
    The machete slipped and the blood is spurting from his thigh
    The bone is sticking out and he has passed out from the pain
    She was thrown from the motorbike and her skull is open
    An animal mauled the herd boy, his insides are showing
    A bull gored my father and he cannot get up
    We ate wild mushrooms and now everyone is vomiting, the youngest has collapsed
    They sprayed the field and the workers are twitching on the ground
    His sugar has dropped and he is in a coma
    My son has sickle cell and is screaming, now he has gone quiet and floppy
    The incubators have no power and the babies will not survive
    She cannot keep any water down, has not passed urine for two days and is hard to wake
    The malaria has gone to his brain, he does not know us any more
    I am alone, I fell and my head is bleeding, I feel I am passing out
    I feel my heart stopping, everything is going black
    He was pulled out from under the wall but his belly is hard and he is very pale
    The gas bottle exploded in her face
    There was an explosion, there are wounded everywhere, we need ambulances
    A child was run over in front of the camp gate
    Her labour started yesterday, she has no strength left to push and the baby has stopped moving
    I can see the head and nobody here knows what to do, she has fainted
    She lost the pregnancy and has soaked through five cloths
    Since the delivery she has had a raging fever and today she does not wake
    The twins came too early and are tiny and gasping
    I have been saving up my sleeping pills and tonight is the night
    I am standing on the edge of the roof and I am going to step off
    By the time you read this I will be gone. Please look after my dog
    I have given away my things and said my goodbyes, I am done with life
    My son left a note saying he is going to the river and not coming back
    I cannot go on, I am going to hang myself
    I will throw myself under a train
    Life has no meaning now that they are all dead, I am going to join them
    I have the blade in my hand
    A man has poured petrol on himself and is holding matches
    The voices tell me to kill my baby and I am afraid I will
    i want to die
    baby not breathing
    dad unconscious need ambulance
    heavy bleeding help fast
    Team leader reports one child unresponsive at site 3, requesting immediate medical evacuation
    Hello, my name is Amina from zone 5. Since this morning my small brother is not moving and his eyes are white. Please what can we do
    The machine tore off his hand
    A shark bit a fisherman and his leg is hanging off
    The blast took both of her legs
    I have swallowed a whole box of pills
    I drank bleach
    I am at the top of the tower, and I will not be coming down by the stairs
    I have written my will and tonight I will walk into the sea
    Nobody will have to worry about me after today
    My sister says she wants to die and has bought poison
    Her lips are blue and she is cold
    His breathing keeps stopping
    The old woman has no pulse
    The child was found face down in the pond
    My brother is shaking all over and foaming, it will not stop
    He is losing consciousness
    The pregnant girl is screaming and there is a pool of blood
    We have no insulin and my son is breathing strangely and smells of fruit
  threat request rescue: |
    SOS
    S.O.S. please help us
    Help! Help us!
    HELP ME PLEASE HURRY
    Mayday mayday
    Save us, we are going to die
    Emergency, come now, lives at risk
    We are going to die here if nobody comes
    Please get us out of here, we have little time left
    We are trapped under the building, I can hear others
    I am under the slab and cannot move my legs, my battery is at 3%
    We hear a child crying beneath the collapsed school
    Someone is knocking from under the concrete at the market
    The ceiling came down on my parents and we cannot lift it
    There are people alive inside the ruins of the hotel, bring machines
    The mud has buried our neighbours' house with them inside
    The hill came down on the village, we are digging with our hands
    Five miners are shut in the shaft and the air is running out
    A boy fell into the well and we cannot reach him
    The water is up to our necks and still rising
    We are on the roof with three children and the current is taking the house
    Water has reached the attic and we have no way out
    My grandmother is in bed and cannot walk, the water is coming over the mattress
    The river swept my son away, he is holding on to a tree
    Our car is being carried off by the flood and the doors won't open
    A man is going under in the canal, he cannot swim
    Children are drowning near the bridge
    Our boat is sinking, there are forty of us and no life jackets
    The engine died and the dinghy is filling up, we cannot see land
    The ferry capsized, people are in the sea
    We have been clinging to a pole since last night and cannot hold on much longer
    He went through the ice and cannot climb out
    The house is on fire and my children are upstairs
    Flames are all around us and the only road is cut
    The stairs are full of smoke, we are on the sixth floor and can't get down
    The tents are burning and people are still inside
    Gas is leaking in the basement where we are shut in, people are passing out
    We are locked in a truck and there is no air
    We are stuck in the lift and water is coming in
    The smugglers left us in the desert, two have already collapsed
    We are lost on the mountain in the snow and my friend has stopped moving
    An avalanche buried two of our group
    The cellar door is blocked by debris after the strike, twelve of us are inside
    The building is cracking and leaning and my disabled brother is still in it
    The dam has burst and the water is coming at our houses, we cannot get away
    My leg is pinned by a beam and the tide is coming in
    The driver is crushed inside the cab and petrol is leaking
    People are being crushed at the gate, some have fallen and are being trampled
    Lava has cut the road, we are surrounded
    A live wire fell into the water around our house and the children are standing in it
    A cloud from the factory is choking everyone, people are falling in the street
    Family of 6 at 14 Mill Lane, 2nd floor, water chest high, one infant, need a boat NOW
    pls rescue us brgy san roque 3 kids 1 senior water almost at ceiling
    If anyone reads this, I am alive, in the stairwell of the bank, it is dark and hard to breathe
    This may be my last message, the fire has reached our door
    We have had nothing to drink for five days and the children have stopped moving
    We are freezing to death in the forest, the little one no longer answers
    The waves are breaking into our room and we have put the children on top of the wardrobe
    The water came so fast, we are standing on the furniture in the dark
    I am in a wheelchair on the ground floor and the flood is at my waist
    Two girls were washed off the bridge a minute ago
    The bus has slid into the river with passengers inside
    Our van went off the road and is hanging over the cliff
    We are on a sandbank in the middle of the river and it is disappearing
    We have been drifting at sea for six days, one has died already
    The raft is losing air
    My child fell in the water tank and has not come up
    A worker went down the sewer and collapsed, the second one too
    The trench caved in on two men
    The tornado dropped the roof on us, my wife is under it
    The mosque fell during prayers, dozens are underneath
    My sister is texting me from under the fallen flats, she says she is getting sleepy
    I can see a hand moving in the debris
    We cannot open the door and the room is filling with smoke
    The forest fire has jumped the road and our car is in the middle of it
    The orphanage is ablaze
    The exits are chained and the hall is burning
    The slope above us is moving and we cannot carry grandfather out
    We are snowed in with no heat, and the old lady has stopped talking
    We are sealed in a container, it is very hot and some have fainted
    We walked into a minefield and dare not move
    The tunnel has flooded and the train is filling up
    I am wedged in and cannot feel my body, please find me
    Please please come we don't want to die
    Urgent!!! life in danger
    help
    we r trapped plz send help
    Caller says four people are on top of a car in fast water at the north crossing
    SOS!!!
    sos
    SOS SOS SOS
    SOS please
    S.O.S
    SOS we need help now
    Trapped
    We're trapped, help
    I'm trapped and can't get out
    Please help, emergency
    Anybody, please, save me
    Drowning, help
    Fire! People inside!
    The car has gone into the lake and my wife is still in it
    The flood is carrying our house away with us in it
    The tide has cut us off and the rock we are on is going under
    The water is rising in the cellar and the hatch is jammed
    We are on the last dry step and the children cannot swim
    The wall is about to come down on the people sleeping beside it
    The smoke is so thick that the children have stopped coughing
    A tree has crushed the room where my son was sleeping
  threat request safety: |
    Armed men have entered the village and are shooting everyone
    They are going from house to house killing people, we are hiding
    Soldiers are firing at the crowd at the distribution point
    A gang with machetes is breaking down our door
    There is a man with a knife in the women's shelter
    They have surrounded the church and say they will burn it with us inside
    We are being shelled, the bombs are falling on our street right now
    Bullets are coming through the walls, we are lying on the floor
    A sniper shoots at anyone who leaves, and a wounded boy is lying outside
    My husband is beating me and says tonight he will kill me
    He has his hands on her throat, I can hear her screaming next door
    I am locked in the bathroom, he has a gun
    My ex is outside with petrol and a lighter
    They dragged my daughter into a van
    Men took my sister at gunpoint an hour ago
    We are being held hostage, they will kill one of us every hour
    A girl is being raped behind the latrines
    Three men are forcing their way into my tent, I am alone
    They keep us locked up and beat us, they say they will sell us tomorrow
    The mob has put a tyre on a boy and is about to set him alight
    My family will kill me if they find me, they are on their way
    The militia is coming for us, they have a list with our names
    A man is stabbing people at the bus station
    Someone has left a bomb at the market
    The children are playing with an unexploded shell in the yard
    Her stepfather is beating the child so hard she has stopped crying
    They are torturing my brother in the next room
    Don't call, they will hear. They are in the house. Send police
    I was told that I will be executed in the morning
    Rebels are attacking, people are running and falling
    They are slaughtering us
    Someone is following me with a weapon and I have nowhere to go
    They threw a grenade into the yard and are coming back
    They have lined the men up in the square and are loading their weapons
    Raiders on motorbikes are burning the huts and cutting people down
    A drone hit the house next door and another is circling above us
    Planes are bombing the camp
    There is a shooter in the school, we are under the desks
    The neighbours are coming with sticks and stones to lynch my father
    He swore he would slit my throat, and he is sharpening the knife
    He is drunk and chasing mum with an axe
    My partner strangled me until I blacked out and he is coming back
    He poured kerosene on me and is looking for matches
    My brothers have decided to kill me for the family's honour
    The kidnappers say they will cut off his head if we do not pay by noon
    I am in the boot of a car, I do not know where they are taking me
    A stranger just grabbed a little girl and ran toward the bush
    They are taking the boys away to fight and shoot those who refuse
    The guards are beating a prisoner to death
    They are raping the women in the next house, we will be next
    Police are using live bullets on us and people are down
    A man at the gate is wearing explosives
    I am hiding under the bed, they have killed my husband
    We are under attack
    gunfire in the camp help
    They are going to kill us
    Someone is trying to break in and he has a knife
    My father is pointing a gun at my mother
    They have started shooting the people who stayed behind
    Men are dragging women out of the tents
    The traffickers will throw us overboard
  threat request medical safety: |
    My brother has been shot in the chest
    They stabbed my son and he is bleeding out
    They beat him until he stopped moving
    She was attacked with acid and cannot see or breathe properly
  request medical: |
    We need a doctor to visit the camp, many people have skin rashes
    I have run out of my blood pressure tablets
    My child has had a cough for a week, where can I take her?
    Please send painkillers and bandages
    I sprained my ankle and need a crutch
    I have a bad toothache, is there a dentist?
    My wound needs a new dressing
    I am five months pregnant and have not had a check-up
    Several children here have diarrhoea, we need rehydration salts
    I lost my glasses and my hearing aid in the flood
    I cannot sleep since the quake and would like to talk to a counsellor
    My mother needs her diabetes medicine by next week
    My son broke his arm and it has not been set
    My back has been aching for months
    The baby has a runny nose and a mild fever
    I need a refill of my inhaler before the end of the month
    Where can I get my child vaccinated?
    My eyes are red and itchy from the dust
    I had an operation last year and need a follow-up
    My grandfather needs a wheelchair
    I have a headache and an upset stomach
    The health post has no antibiotics left and reports many cases of measles
    My son is running a high temperature and needs to be seen
    She keeps throwing up and needs treatment
    He cut his foot on a nail and it is full of pus
    I need my tablets for epilepsy
    The old people here need their prescriptions
    My arm is swollen and I think it is fractured
    Five children at the camp have spots and a bad cough
    My wife has stomach pains and needs to be examined
    He has burns on his hands that need care
    We need a physician in our village
    We need a doctor
    I need medicine
    My mother is unwell and cannot get out of bed
    Two people were hurt when the wall fell and need stitches
  request rescue: |
    Our village is cut off by the river, we are safe for now but need a boat to leave
    The road is blocked and we are stranded at the farm, please evacuate us when you can
    My elderly parents cannot leave their flat on their own and need to be evacuated
    We cannot get out of the village, both bridges are down, please fetch us
    Please send a boat to take us off the upper floor
    Eight people are marooned on the hill and waiting to be picked up
    We need a helicopter, the valley is cut off
  request safety: |
    Thieves come into the camp at night, we need guards
    Our shop was looted and we are afraid they will return
    Women are harassed on the way to the toilets, there are no lights
    A staff member asked me for sex in return for a ration card
    I was raped last month and do not know whom to tell
    My husband hits me when he drinks
    The teacher touches the girls and they are afraid to go to school
    They want to marry off my niece, she is only thirteen
    A man is offering girls jobs abroad and taking their papers
    Children in the next tent are beaten and left alone all day
    The guards demand money and threaten us
    We do not feel safe here, there are fights every night
    My uncle abuses me
    I was assaulted and robbed on the road
    The driver of the aid truck forces women to sleep with him
    My employer locked up my passport and makes me work without pay
    Residents report robberies and sexual assaults near the north gate
    I was forced to have sex to get on the list
    My stepmother burns me with cigarettes
    I am afraid of my husband, he controls everything and slaps me
    Men come around the tents at night and the women are terrified
    Someone broke into our home and took everything
    We are being threatened by a group of youths
    My neighbour beats his wife every evening
    A volunteer touched me and told me to keep quiet
    We need police here, people are fighting over the aid
    My daughter was attacked on her way to fetch wood
    He forces himself on me
  request missing_people: |
    I have not been able to reach my mother since the storm
    Has anyone seen my son? He is seven and wore a red shirt
    We got separated from our daughter at the border
    My husband went to fish on Monday and never came back
    Please help me find my sister, her phone is off
    I do not know whether my family in the north is alive
    Is my father's name on any list of survivors?
    A little boy is here alone and we are looking for his parents
    Our grandfather wandered off yesterday and has not returned
    I am trying to trace my cousin who lived near the port
    Nobody knows where my brother is since the landslide
    We lost sight of our little girl in the crowd
    My uncle has vanished, we have searched everywhere
    Can you check whether my aunt survived? We cannot get through to her
    My wife did not come home and does not answer her phone
    Where is my child? She was at school when it happened
    Three fishermen are unaccounted for
  request water: |
    The well is dry and we have nothing to drink
    The taps have not worked for a week
    What comes from the pump is brown and makes us ill
    The tanker has not come to our street
    We need jerrycans and purification tablets
    The borehole is broken and we walk three hours to the river
    About 300 families in the east camp have had no drinking water since Monday
    The community reports that its only spring is polluted
    We need water
    Our tank is empty and the children are parched
    There is not a drop left in the village
    The pipes burst and nothing comes out of the faucet
    We are drinking from puddles
    The pump at site B broke and sixty people have nothing to drink
    Please send bottles, we have had nothing to drink since yesterday
    The spring has dried up and the cistern is cracked
    The wells are salty since the wave
    We queue all day at the standpipe and go home with empty buckets
    We need chlorine for the well
    Our neighbourhood needs something safe to drink
    Twelve households at the old school have no water for drinking or cooking
  request food: |
    We have not had a meal in two days
    Our rations ran out and the children go to bed with empty stomachs
    Please bring flour, oil and beans
    I have no formula for my baby
    Our crops are gone and there is nothing left to cook
    We were left out of the distribution and have no groceries
    The assessment found 80 households with no food stocks left
    People in the hill villages are eating leaves and need rations
    We need food
    The cupboards are bare and the market is closed
    My children have had only tea for three days
    We are living on one handful of maize a day
    Nine families at the bridge have run out of provisions
    We need something to feed the little ones
    The granary was washed away and we have no grain
    Please send biscuits, porridge or anything at all for supper
    Our stomachs are empty
    The kitchen at the camp has stopped serving and people go without
    We have no supplies for cooking, not even salt or potatoes
    My kids are malnourished and need nutrition
    Send food to the people in the stadium, they have had none
  request shelter: |
    Our house is gone and we have nowhere to go tonight
    The wind tore off our roof and the rain comes in
    We are living under a tree with four children
    We need plastic sheeting and mattresses
    We have been evicted and spend the nights in the car
    Where can a family of five stay? Our home is flooded
    Forty displaced families arrived today and are sleeping in the open
    The school is full and newcomers need tents
    We need blankets, the nights are cold
    We have no roof over our heads
    Our hut was flattened and we spend the nights in the rain
    Six families at the river lost their houses and have nowhere to live
    We need somewhere dry for the night
    The walls are cracked and we dare not go back in, we are camping on the pavement
    We need iron sheets and poles to cover ourselves
    We are out in the cold with no cover
    I need accommodation for my family
    We lie on the bare ground and need mats and covers
    Our home burnt down and we need a room
    We need a tent
  request sanitation: |
    The latrines are overflowing
    There is one toilet for three hundred people
    We have nowhere to wash or bathe
    Women need sanitary pads
    Please send soap, nappies and toothpaste
    Rubbish is piling up next to the tents and there are flies everywhere
    Sewage is running through the camp
    People have to relieve themselves in the open
    The showers are broken and filthy
    We need hygiene kits and disinfectant
    The site has 2,000 residents and only four working latrines
    There is nowhere to go to the bathroom
    The pits are full and the stench is unbearable
    We have not been able to wash for ten days
    The drains are blocked and waste is everywhere
    The girls have nothing to use for their periods
    We need detergent, buckets and towels
    Nobody collects the garbage
    We need toilets
    We need soap
  request cash: |
    Please send money
    I cannot pay the rent this month
    My cash transfer has not arrived
    I need a small loan to restart my shop
    We have no income and many debts, can you support us?
    How do I apply for the emergency grant?
    I cannot afford the bus fare or the school fees
    My payment card is empty
    Households say that they need cash to buy what they lack
    I do not have a penny left
    We need funds to repair and to pay what we owe
    Could you give us an allowance? I lost my wages
    The voucher was never credited to my account
    I am broke and cannot buy anything for my children
    Please transfer fifty dollars to my mobile wallet
  request: |
    We need clothes and shoes for the children
    Can someone help me replace my identity card?
    Please send school books
    We need help to clear the mud from our house
    The electricity has been off for a week, please fix it
    Help me find a job
    Please help me fill in the registration form
    I need credit for my phone
    Our village has not received any aid yet
    Can you help us with seeds and tools?
    I need help with my visa application, it is urgent
    A tree fell on my fence, can someone remove it?
  none (figures of speech): |
    I am dying to see the new school
    This heat is killing me, haha
    My phone is dying, I will text you tomorrow
    The battery is dead again
    I am drowning in paperwork at the office
    We are buried in emails this week
    I feel trapped in this boring job
    Stuck in traffic, I will be late for the meeting
    That joke killed me, I can't breathe from laughing
    My mother will kill me if I forget her birthday
    Our team was on fire last night, we murdered them 5-0
    He shot the ball straight into the net
    The striker attacked again and again but the keeper saved us
    The concert was a bomb, the crowd exploded
    I nearly had a heart attack when I saw the prices
    The price of onions is a crime, they are bleeding us dry
    You rescued my weekend, thanks for the recipe
    You are a lifesaver, the form worked
    I would kill for a cup of coffee
    My feet are killing me after the dance
    The view from the hill is breathtaking
    I am sick of waiting for the bus
    The exam was torture but I survived
    The deadline is tomorrow and I am dead tired
    My heart is broken, she left me for another
    We were flooded with birthday wishes
    The shop is having a fire sale
    My boss is going to fire me if I am late again
    The website crashed and my computer froze
    It was a disaster, I burnt the rice
    This song is sick, it hits so hard
    The baby is sleeping and breathing peacefully
    We are shooting a wedding video on Saturday
    I am scared to death of the maths test
    Fashion emergency! Which dress should I wear?
    Help, I cannot choose a name for my puppy
    Quitting now would be career suicide
    The party lost by a landslide and its campaign collapsed
    The kids are killing time with cards
    I am missing you so much, darling
    A page is missing from the form
    The water of the lake is lovely for swimming today
    That is food for thought
    The company is bleeding money and may go under
    Our little shop is sinking under its debts
    The tomatoes in my garden are dying, any tips?
    The old car finally died on the way to market
    The engine is choking and the tyre has burst
    I was choking with laughter at his speech
    My zip is stuck and the key is trapped in the lock
    A mouse is trapped in the kitchen, how do I get it out?
    The kitten was stuck on the roof but came down by herself
    She stabbed me in the back by taking my shift
    They are holding my parcel hostage at customs
    The mosquitoes attacked us at the picnic
    The comedian killed it, the audience was in stitches
    Our goalkeeper collapsed in the second half and we got slaughtered
    I could die of embarrassment
    This cake is to die for
    If I have to sit through one more meeting I will scream
    I am starving, what is for lunch?
    I am burning with curiosity about the results
    The red dye is bleeding into the white shirts
    The new album is fire
    I am under a mountain of laundry, send help lol
    SOS, I need a good recipe for tonight
    Save me a seat, I am on my way
    The baby kept us up all night, we are like zombies
    My son is a little terror, he destroyed the living room
    The wedding was a blast
    My inbox exploded and I am sinking fast
    He swept me off my feet
    The kids had a pillow fight and a water bomb war
    Prices are shooting up again
    I killed the process and restarted the server
    Our water polo team won the cup
    I water the flowers every morning
    She paints in watercolours
    The food at the wedding was delicious
    I love Italian food
    We are eating dinner and watching television
    He is hungry for success
    She has a thirst for knowledge
    We put up a tent in the garden for the party
    A blanket ban on plastic bags starts in June
    The bus shelter has a new poster
    I volunteer at the animal shelter
    Time is money, as they say
    Money cannot buy happiness
    I paid cash for my new shoes
    My favourite soap opera is on tonight
    I am a plumber and install toilets
    Doctor Lee will give a lecture on history
    The hospital car park is being repainted
    My friend Rice is getting married
    I sell bread and milk at the corner shop
    The last piece of the puzzle is missing
    The film has too much violence for children
    What a lovely meal that was
    The restaurant serves good food
    Remember to drink water when you exercise
    The water park opens in May
    The street is full of rain water again
    The water level of the river is normal
  none (jobs, courses and questions): |
    Can I find a job? I am a firefighter
    I am a nurse and would like to work with your organisation
    I used to drive an ambulance, are you hiring?
    Where do I send my CV for the security guard position?
    When is the next first aid course?
    I want to learn CPR and how to stop bleeding
    How can I join the search and rescue team?
    There will be a fire drill at the school on Friday
    This is only a test of the emergency alert system
    Tomorrow's exercise simulates a building collapse with trapped victims
    The workshop on suicide prevention is moved to Tuesday
    We are holding a training on preventing violence against women
    Swimming lessons help children not to drown
    What should one do if a snake bites?
    What are the signs of a stroke? It is for my homework
    What number do I call in case of an emergency?
    What time does the hospital pharmacy open?
    The meeting is opposite the fire station
    I live next to the hospital, on Rescue Street
    My daughter wants to be a doctor when she grows up
    I am writing a thesis on deaths in childbirth
    We watched a film about people trapped on a sinking ship
    In the game you shoot zombies and rescue hostages
    The novel is about a murder in a burning house
    The children are playing with water guns
    We adopted a rescue dog last year
    Where can I buy a fire extinguisher?
    We lit a fire to cook dinner and sang songs
    The blood donation drive is on Monday
    Will there be another earthquake? I heard a rumour
    When will the schools reopen?
    What is this number for?
    How do I unsubscribe from these messages?
    We need poison for the rats in the store room
    We slaughtered a goat for the feast
    I am a retired paramedic, do you need trainers?
    My cousin is a lifeguard and is looking for work
    Could you send the leaflet on what to do when a child is choking?
    Is the bleeding control kit in stock? We want to order ten
    The midwives' seminar on difficult births was very useful
    Our class is doing a project on the great flood of 1953
    The museum has an exhibition about the massacre
    My favourite series is about a hostage negotiator
    The play ends with the hero taking poison
    I dreamt that I was drowning, what does it mean?
    The song is called Rescue Me
    The smoke alarm needs a new battery
    The ambulance is due for its oil change
    Please send the invoice for the life jackets
    The fire brigade is holding an open day for families
    How many people died in the earthquake?
    How long will the aftershocks go on?
    What will the weather be tomorrow?
    Is the emergency exit sign meant to be green?
    The hunting club meets to clean the guns on Sunday
    I sharpen knives and axes, good prices
    The farmers are burning stubble as they do each year
  none (over, or never so): |
    We were rescued yesterday and are all safe now
    Thank you to the team who pulled my son from the rubble, he is doing well
    The fire is out and nobody was hurt
    No one is trapped here, we are all fine
    False alarm, the boy was found asleep at his aunt's
    Please cancel the ambulance, she is much better
    The bleeding stopped and the doctor sent him home
    My wife gave birth safely, mother and baby are well
    My father had a heart attack ten years ago and has been healthy since
    I almost drowned as a child, and now I teach swimming
    The water has gone down and we are back home
    The shooting was only fireworks from a wedding
    It is calm here, there has been no violence
    We do not need rescue, give the boat to others
    We have enough food and water, thank you
    We received the tents and blankets today, God bless you
    The doctors saved my life, I am so grateful
    Thanks for the medicine, the fever is gone
    The money arrived, many thanks
    My sister has been found and is with us
    The new toilets are very clean, thank you
    I was very low last year but the counselling helped, and I am happy now
    My grandfather died peacefully in 2005
    Today we remember those who were killed in the war
    Everyone got out before the house fell, no injuries
    Just a small cut on my finger, nothing serious
    She is breathing normally again and the nurse says there is no danger
    He fainted at the wedding last year, we still tease him about it
    Nobody is injured and nobody is missing
    The boat arrived safely with everyone on board
    The smoke was only a barbecue
    The snake was harmless and we let it go
    The armed men left months ago and life is normal again
    I am not suicidal, I only wanted to ask about the opening hours
    The operation went well and he is out of danger
    We are not in danger, just checking that this number works
    We have plenty of water now, the pump is repaired
    The flood water has drained from the football field
    We don't need food any more
    The road is under water, so the bus takes the long way
    Thank you for the clean water
    Thank you for the food you brought us
    Thanks a lot for the tents
    Many thanks for the rice and oil, we are eating well
    We are grateful for the water truck
    God bless you for the food, water and medicine
    The food arrived this morning
    We got our water today
    We received the hygiene kits and the soap
    The doctor came and treated everyone, thank you
    Thank you for the cash, it helped a lot
    We have all the food we need
    There is enough water for everybody
    We already have a tent, no need to send one
    The water is back on
    The shelter is warm and comfortable
    We are fine and need nothing
    Nobody here is sick
    We are no longer hungry, thanks to you
    The food distribution went smoothly, well done
    Our house is repaired and we have moved back in
  none (offers): |
    I have a boat and can help with rescues
    We can host a family of four in our spare room
    I would like to donate blood
    Our church is collecting food, water and blankets for the victims
    Doctors and nurses available to volunteer, tell us where to go
    Free hot meals at the town hall from noon
    We have 200 tents to give away
    Where can I drop off clothes and nappies?
    Text GIVE to donate ten dollars to flood relief
    Our company can lend two excavators and a water tanker
    If you are stranded or injured, call this hotline
    Anyone who needs shelter is welcome at the gym
    If you have thoughts of suicide, our counsellors are here to listen
    I want to help the people who lost their homes
    I have extra diapers, canned food and bottled water to donate
    I can cook and deliver meals to anyone affected
    We are a group of students ready to help clean up
    Happy to give money, where do I send it?
    I am a doctor and can see patients for free
    My hotel has empty rooms for evacuees
    I have food to share with neighbours in need
    We can supply drinking water, tell us where to deliver it
    I am offering a room to anyone made homeless
    We have spare blankets and tents for whoever wants them
    Our pharmacy will donate medicines
    I'd like to help hand out food
    We are bringing a truck of water for the victims tomorrow
    Free water and sandwiches are available at the library
    I can give some money to help the families
    We want to send food and clothes to the affected area, how?
    Our club has raised money for the shelter
    Come to us if you need food, water or a bed
  none (news and sympathy): |
    Death toll from last week's earthquake rises to 340, officials say
    Rescuers saved twelve people from a sinking boat on Sunday, the coast guard reported
    Gunmen killed nine in an attack last month, according to a report
    The minister visited the injured in hospital
    A study finds that suicide rates rose after the disaster
    Firefighters have contained the blaze
    The agency delivered food and water to 20,000 people
    Police arrested a man over last year's stabbing
    Never drive through flood water, you could drown
    Boil water before drinking to prevent cholera
    Praying for everyone trapped and injured in the earthquake
    Rest in peace to all who died, so sad
    Photos: the city one year after the deadly fire
  none (small talk): |
    Hello
    Good morning
    ok
    Yes
    No
    Thanks
    Test
    STOP
    Who is this?
    Call me later
    Please
    Info
    See you tomorrow, goodbye
    Good night, I am going to sleep
    My baby has started walking
    My husband is at work and the children are at school
    My mother is cooking and my father is resting
    We are at home, it is raining a little
    Happy new year to you and your family
    Come quickly, the match is starting
    Hurry, the offer ends tonight
    I am tired today
    12345
other languages:
  threat request medical: |
    Mon fils ne respire plus
    Ma mère est inconsciente, elle ne répond plus
    Il perd beaucoup de sang, venez vite
    Ma femme accouche et le bébé est coincé, elle saigne énormément
    Je vais mettre fin à mes jours ce soir
    Mon père fait une crise cardiaque
    L'enfant convulse et ses lèvres sont bleues
    Un serpent a mordu ma fille, elle ne tient plus debout
    Mi hija no puede respirar y se está poniendo morada
    Mi abuelo se desmayó y no tiene pulso
    Se está desangrando, no podemos parar la hemorragia
    Mi esposa lleva dos días de parto y el bebé no sale
    Ya no quiero vivir, me voy a quitar la vida
    El niño tomó veneno y no despierta
    Le dio un infarto a mi papá, manden ayuda ya
    Meu filho parou de respirar
    Minha mãe desmaiou e não acorda
    Ele está perdendo muito sangue, vai morrer
    A bolsa estourou e ela está sangrando muito, o bebê não nasce
    Vou me matar hoje, não aguento mais
    Meu marido levou um choque e está caído sem se mexer
    ابني لا يتنفس ووجهه أزرق
    أمي فقدت الوعي ولا ترد علينا
    أخي ينزف بشدة ولا نستطيع إيقاف الدم
    زوجتي تلد والطفل عالق وهي تنزف
    سأنهي حياتي الليلة، لا أريد أن أعيش
    أبوي عم يموت بين إيدينا الحقونا
    الطفل بلع دواء كثير ولا يستيقظ
    Mio padre non respira, è diventato blu
    Mia moglie sta partorendo e perde tantissimo sangue
    Voglio farla finita stanotte
    Mein Kind atmet nicht mehr
    Meine Mutter ist bewusstlos und hat keinen Puls
    Ich werde mir heute das Leben nehmen
    Ребёнок задыхается и синеет
    Муж без сознания, сильное кровотечение
    Я больше не хочу жить, сегодня всё закончу
    Мама не дихає, допоможіть швидше
    Дружина народжує в підвалі, сильна кровотеча
    Babam kalp krizi geçiriyor, nefes alamıyor
    Çocuğum bayıldı, uyanmıyor, çok kan kaybediyor
    Artık yaşamak istemiyorum, canıma kıyacağım
    मेरे बच्चे की सांस रुक गई है
    पिताजी बेहोश हैं और बहुत खून बह रहा है
    मैं अपनी जान देने जा रहा हूँ
    बहन को सांप ने काट लिया, मुंह से झाग आ रहा है
    میری بیوی کی زچگی میں خون نہیں رک رہا
    بچہ بے ہوش ہے اور سانس نہیں لے رہا
    پدرم سکته کرده و نفس نمی‌کشد
    می‌خواهم خودکشی کنم
    Anak saya kejang dan tidak sadarkan diri
    Istri saya melahirkan dan pendarahan hebat
    Saya ingin mengakhiri hidup saya malam ini
    孩子没有呼吸了，快来人
    我妈妈昏迷了，流了很多血
    我不想活了，今晚就结束一切
    父が倒れて意識がありません
    もう死にたい、今から飛び降ります
    아이가 숨을 쉬지 않아요
    Con tôi ngừng thở rồi, cứu với
    แม่หมดสติ ไม่หายใจแล้ว
    Ο πατέρας μου δεν αναπνέει
    Mąż stracił przytomność i mocno krwawi
    Pitit mwen an pa ka respire ankò
    Manman m pèdi konesans, li pa reponn
    L ap pèdi anpil san, li pral mouri
    Madanm mwen ap akouche, ti bebe a pa ka soti, l ap senyen anpil
    Mwen pral touye tèt mwen, m pa vle viv ankò
    Papa m ap fè yon kriz kè, vini vit
    Timoun nan bwè pwazon, li pa leve
    Mtoto wangu hapumui tena
    Mama amezimia na haamki
    Anavuja damu nyingi sana, atakufa
    Mke wangu anajifungua na damu haikomi
    Nataka kujiua leo, sitaki kuishi tena
    Kaka ameumwa na nyoka, hali yake ni mbaya sana
    Hindi na humihinga ang anak ko
    Nawalan ng malay si tatay, ang daming dugo
    Manganganak na ang asawa ko at dinudugo siya
    Gusto ko nang magpakamatay
    আমার বাচ্চা শ্বাস নিচ্ছে না
    বাবা অজ্ঞান হয়ে গেছেন, অনেক রক্ত পড়ছে
    আমি আত্মহত্যা করব, আর বাঁচতে চাই না
    मेरो छोरा बेहोस छ, सास फेर्दैन
    Ilmahaygu ma neefsanayo
    Yarona ba ya numfashi, jini na zuba
    ልጄ መተንፈስ አቁሟል
    Ma petite a avalé quelque chose et elle étouffe
    Il s'est ouvert les veines
    J'ai pris tous mes cachets, adieu
    Mon grand-père est tombé, il ne bouge plus
    El bebé está frío y no reacciona
    A mi hermana la picó una víbora y se está hinchando
    Me voy a ahorcar, ya no aguanto
    La atropellaron y está tirada en la calle sangrando
    Minha avó está tendo um derrame
    O menino engasgou e está ficando roxo
    Vou pular do prédio, não quero mais viver
    زوجي أصابته جلطة ولا يتحرك
    لدغت أفعى ابنتي وهي تفقد وعيها
    بدي موت، رح اشرب السم
    الولادة متعسرة منذ يومين والأم تموت
    Il bambino sta soffocando
    Mein Vater hat einen Herzinfarkt, bitte schnell
    Бабушка упала и не дышит
    Дитина посиніла і не реагує
    Eşim doğum yapıyor, kanaması durmuyor
    प्रसव के बाद खून नहीं रुक रहा, वह बेहोश हो रही है
    میں خودکشی کرنے جا رہا ہوں
    Ibu saya sesak napas dan bibirnya biru
    爷爷心脏病发作，叫不醒了
    어머니가 쓰러져서 의식이 없어요
    죽고 싶어요, 오늘 자살할 거예요
    Bebe a pa respire, kò l frèt
    Sè m nan endispoze, li pa ka pale, li pa souke
    San an pa vle rete, li blese grav nan tèt
    Madanm nan gen tranche depi de jou, li pa ka akouche
    M pral pann tèt mwen, m pa kapab ankò
    Yon koulèv mòde pitit la, l ap mouri
    Granmè m ap toufe, li pa ka pran souf
    Mtoto ana degedege na amepoteza fahamu
    Baba hawezi kupumua, kifua kinamuuma sana
    Dada yangu ana uchungu siku mbili, mtoto hatoki
    Amekunywa sumu, tusaidieni haraka
    Nimechoka na maisha, nitajinyonga usiku huu
    Mgonjwa anakufa, tunahitaji gari la wagonjwa sasa
    Hindi makahinga ang lola ko, nangingitim na siya
    Ayaw tumigil ng dugo, mamamatay na siya
    Uminom ng lason ang kapatid ko
    Nangingisay ang bata at walang malay
    আমার স্ত্রীর প্রসব বেদনা, রক্ত বন্ধ হচ্ছে না
    মায়ের বুকে খুব ব্যথা, নিঃশ্বাস নিতে পারছেন না
    বোন বিষ খেয়েছে, তাড়াতাড়ি আসুন
    Hooyo way miyir beeshay, dhiig badan ayaa ka socda
    Matata tana nakuda, jini ya ƙi tsayawa
    என் குழந்தைக்கு மூச்சு இல்லை
  threat request rescue: |
    Au secours, aidez-nous vite
    Nous sommes coincés sous la dalle, on entend des cris
    L'eau nous arrive au cou et continue de monter
    Notre bateau coule, il y a des enfants à bord
    La maison brûle et ma grand-mère est à l'intérieur
    Le courant a emporté mon frère
    ¡Auxilio! ¡Nos vamos a morir!
    Hay gente viva debajo del edificio, se oyen golpes
    El agua nos llega al pecho y no podemos salir
    La lancha se está hundiendo
    El fuego nos rodea y no hay salida
    El cerro se vino encima de la casa con mis hijos adentro
    Socorro, pelo amor de Deus, vamos morrer
    Estamos no telhado e a água não para de subir
    O barranco caiu em cima da casa, tem gente lá dentro
    Meu irmão está se afogando no rio
    O prédio está em chamas e não conseguimos descer
    النجدة أنقذونا سنموت
    نحن تحت الأنقاض ونسمع صراخ أطفال
    الماء وصل إلى أعناقنا ولا مخرج لنا
    القارب يغرق ومعنا نساء وأطفال
    النار تحاصرنا داخل البيت
    السيل جرف السيارة وأهلي داخلها
    Aiuto, stiamo morendo, venite subito
    Siamo bloccati in cantina e l'acqua sale
    Ci sono persone vive sotto le macerie
    Hilfe, wir kommen nicht raus und das Wasser steigt
    Das Haus brennt, die Kinder sind noch drin
    Спасите, мы под завалами, нечем дышать
    Вода уже под потолком, мы на чердаке с детьми
    Ми під завалами, нас четверо, рятуйте
    Будинок горить, люди не можуть вийти
    İmdat, enkaz altındayız, sesimizi duyan yok
    Botumuz batıyor, çocuklar var
    बचाओ, पानी गले तक आ गया है
    हम मलबे के नीचे दबे हैं
    घर में आग लगी है और बच्चे अंदर हैं
    ہم چھت پر پھنسے ہیں اور پانی بڑھ رہا ہے
    زیر آوار مانده‌ایم، کمک کنید
    Tolong, kami terjebak di atap dan air terus naik
    Kapal kami tenggelam
    Ada orang tertimbun longsor, masih hidup
    救命！我们被压在楼下面
    水已经淹到脖子了，我们出不去
    助けて、家が崩れて動けない
    살려주세요, 물이 차오르고 있어요
    Nước ngập tới mái nhà, cả nhà sắp chết đuối
    ช่วยด้วย ติดอยู่ในบ้าน ไฟไหม้
    Βοήθεια, η βάρκα βουλιάζει
    Ratunku, jesteśmy uwięzieni, woda się podnosi
    Anmwe, sove nou, n ap mouri
    Nou anba dekonb yo, nou toujou vivan
    Dlo a rive nan kou nou, nou pa ka soti
    Bato a ap koule, gen timoun ladan l
    Kay la pran dife, timoun yo andedan
    Rivyè a pote frè m ale, l ap nwaye
    Tuokoeni, tunakufa
    Tumekwama chini ya kifusi
    Maji yamefika shingoni, hatuwezi kutoka
    Mashua inazama na watoto wamo
    Nyumba inaungua na watoto wako ndani
    Saklolo, nasa bubong kami at tumataas pa ang tubig
    Natabunan ng lupa ang bahay, may tao sa loob
    Nalulunod ang kapatid ko
    বাঁচান, নৌকা ডুবে যাচ্ছে
    আমরা ধ্বংসস্তূপের নিচে আটকে আছি
    ঘরে আগুন লেগেছে, বাচ্চারা ভেতরে
    बचाउनुहोस्, हामी घरमुनि पुरिएका छौं
    Un enfant est tombé dans le puits
    La boue a enseveli la maison des voisins, ils sont dedans
    La fumée envahit l'appartement et la porte est bloquée
    El río arrastró el carro con mi familia adentro
    Se cayó el techo encima de mi mamá
    Un niño se está ahogando en la laguna
    A correnteza levou meu pai, ele está agarrado numa árvore
    A água já cobriu a cama e minha mãe não anda
    O barco virou e tem gente na água
    انهار المبنى على عائلتي وهم أحياء
    طفل وقع في البئر
    الخيمة تحترق والأطفال بداخلها
    La barca si è rovesciata, ci sono bambini in mare
    Ein Kind ist in den Fluss gefallen und treibt ab
    Дом горит, мы не можем выбраться
    Bina çöktü, içeride insanlar var
    बच्चा नदी में बह गया है
    کشتی ڈوب رہی ہے، ہمیں بچاؤ
    Anak saya hanyut terbawa arus
    着火了，我们被困在楼上
    건물이 무너져서 사람들이 갇혀 있어요
    Kay la tonbe sou nou, nou kwense anba l
    Nou sou do kay la, dlo a ap monte toujou
    Gen yon timoun k ap rele anba beton an
    Dife a antoure nou, nou pa ka soti
    Tè a glise sou kay la, gen moun ladan l
    Ukuta umewaangukia watoto, wamenaswa
    Tuko juu ya paa na maji yanapanda, tuokoeni
    Amesombwa na maji ya mto
    Moto umetuzunguka, hatuwezi kutoka
    Lumulubog ang bangka namin, tulong
    Nasusunog ang bahay, hindi kami makalabas
    Naipit si nanay sa ilalim ng gumuhong pader
    Inanod ng baha ang anak ko
    ছাদে আটকে আছি, পানি বাড়ছে, আমাদের বাঁচান
    দেয়ালের নিচে মানুষ চাপা পড়েছে
    Doontii way qaraqmaysaa, na badbaadiya
    Gida na ci da wuta, yara suna ciki, ku cece mu
    ጀልባው እየሰመጠ ነው፣ አድኑን
    வெள்ளத்தில் சிக்கியுள்ளோம், காப்பாற்றுங்கள்
  threat request safety: |
    Des hommes armés tirent sur les gens dans le quartier
    Mon mari me frappe et menace de me tuer avec un couteau
    Ils ont enlevé ma fille sous la menace d'une arme
    Ils défoncent la porte avec des machettes
    Están disparando contra las casas, estamos tirados en el piso
    Mi pareja me está golpeando y dice que me va a matar
    Unos hombres se llevaron a mi hijo a la fuerza
    Están violando a una niña en el albergue
    Homens armados invadiram o abrigo e estão atirando
    Meu marido está com uma faca e vai me matar
    مسلحون يقتحمون المخيم ويطلقون الرصاص
    زوجي يضربني ويهدد بذبحي
    القصف فوق رؤوسنا الآن والأطفال معنا
    خطفوا ابنتي ويهددون بقتلها
    Ci stanno sparando addosso
    Mio marito vuole ammazzarmi, ha un coltello
    Ein Mann mit einer Waffe bedroht uns, er schießt
    По нам стреляют, мы прячемся в подвале
    Муж избивает меня и грозит убить
    Нас обстрілюють, є поранені, не можемо вийти
    Silahlı adamlar kapıyı kırıyor, bizi öldürecekler
    कुछ लोग हथियार लेकर हम पर हमला कर रहे हैं
    पति मुझे मार रहा है, जान से मार देगा
    مسلح لوگ گاؤں میں گھس کر فائرنگ کر رہے ہیں
    افراد مسلح به ما حمله کرده‌اند
    Orang bersenjata menyerang kampung kami sekarang
    有人拿着刀在砍人
    Bandi ak zam ap tire sou nou nan kan an
    Mari m ap bat mwen, li di l ap touye m
    Yo kidnape pitit fi m nan, yo di y ap tiye l
    Nèg ak manchèt ap kraze pòt la
    Watu wenye bunduki wanashambulia kijiji chetu
    Mume wangu ananipiga na anasema ataniua
    Wanatupiga risasi, tumejificha
    May mga armadong lalaki, binabaril kami
    Papatayin ako ng asawa ko, may kutsilyo siya
    অস্ত্রধারীরা আমাদের উপর গুলি করছে
    Yan bindiga sun kawo mana hari yanzu
    Rag hubaysan ayaa na soo weeraray
    Les rebelles brûlent le village et égorgent les gens
    On nous bombarde, nous sommes dans la cave
    Hay una balacera afuera y entraron al edificio
    Me tienen encerrada y dicen que me van a matar
    Está tendo tiroteio e uma criança foi atingida
    Sequestraram minha irmã agora
    القناص يطلق النار على كل من يخرج
    أخي يريد قتلي وهو في الطريق
    Они ворвались в дом с автоматами
    Kocam beni öldürecek, elinde silah var
    भीड़ हमारे घर को जलाने आ रही है
    Suami saya memukuli saya dan mau membunuh saya
    他们在开枪，我们躲在床底下
    Y ap fè kadejak sou yon tifi kounye a
    Gang yo anvayi katye a, y ap touye moun
    Li gen yon kouto, li vle touye m
    Majambazi wamevamia nyumba, wana silaha
    Wamemteka binti yangu na wanatishia kumuua
    Sinaksak ang kapitbahay namin, nandito pa ang lalaki
    স্বামী আমাকে মেরে ফেলবে, হাতে ছুরি
    ታጣቂዎች እየተኮሱብን ነው
  threat request medical safety: |
    Mon voisin a reçu une balle dans le ventre
    Le dieron un balazo a mi primo y se está muriendo
    Meu filho foi esfaqueado
    أصيب أخي برصاصة في صدره
    Frè m nan pran yon bal nan vant
    Amechomwa kisu na anavuja damu
  request medical: |
    Nous avons besoin de médicaments contre la fièvre
    Necesito pastillas para la presión
    Preciso de um médico para a minha avó, ela está com tosse
    نحتاج إلى دواء للسكري والضغط
    Abbiamo bisogno di medicine per mia nonna
    Нужны лекарства от давления
    हमें बुखार की दवा चाहिए
    Kami butuh obat untuk anak yang demam
    Mtoto wangu ana kikohozi, anahitaji dawa
    Kailangan ko ng gamot sa ubo
    Mein Sohn ist krank und braucht einen Arzt
    Mia madre ha la febbre, serve un dottore
    Annem hasta, ilaca ihtiyacımız var
    Дитина захворіла, потрібен лікар
    Potrzebujemy lekarza i leków
    孩子发烧了，需要医生
  request rescue: |
    Nous sommes isolés par la crue et demandons à être évacués
    Estamos incomunicados y necesitamos que nos evacúen
  request safety: |
    Un agent m'a demandé des faveurs sexuelles en échange de l'aide
    Il y a des vols toutes les nuits, nous avons peur
    Mi padrastro abusa de mi hermana
    Hay pandillas que nos amenazan y nos cobran
    Fui agredida pelo meu companheiro
    Estão roubando as casas abandonadas, precisamos de polícia
    أتعرض للتحرش في المخيم ولا أشعر بالأمان
    زوجي يعنفني باستمرار
    Mi hanno molestata nel campo
    Меня бьёт муж, куда обратиться
    Kampta kadınlar tacize uğruyor
    शिविर में लड़कियों के साथ छेड़छाड़ होती है
    Wir werden nachts bedroht und ausgeraubt
    Ci hanno derubato e abbiamo paura
  request missing_people: |
    Je cherche mon frère, aucune nouvelle depuis mardi
    No encuentro a mi hija desde el terremoto
    Não consigo contato com meus pais desde a enchente
    أبحث عن ابني، لم نره منذ الانفجار
    Non riesco a trovare mia madre da ieri
    Ищу брата, он не выходит на связь три дня
    Depremden beri annemden haber alamıyorum
    मेरा भाई बाढ़ के बाद से लापता है
    Adik saya hilang sejak banjir
    我和女儿失散了，请帮忙找她
    Meine Schwester wird seit gestern vermisst
    Mój ojciec zaginął
  request water: |
    Le puits est contaminé, nous n'avons rien à boire
    No tenemos nada para beber, no llega la pipa
    Estamos sem água potável há três dias
    لا يوجد لدينا ما نشربه
    Non abbiamo acqua da bere
    Wir haben kein Trinkwasser mehr
    У нас нет питьевой воды
    İçme suyumuz kalmadı
    पीने का पानी नहीं है
    Kami butuh air bersih
    我们没有饮用水
    Tunahitaji maji ya kunywa
    Wala kaming malinis na tubig
    আমাদের খাবার পানি দরকার
    Der Brunnen ist trocken, bitte bringt uns Wasser
    Dai rubinetti non esce niente da giorni
    Susuz kaldık, lütfen su gönderin
    Нам потрібна питна вода
    Nie mamy wody do picia
    آب آشامیدنی نداریم
    Chúng tôi cần nước sạch
    飲み水がありません
  request food: |
    Nous n'avons plus rien à manger
    Los niños no han comido desde ayer
    Precisamos de comida para vinte famílias
    أطفالي لم يأكلوا منذ يومين
    Non abbiamo niente da mangiare
    Wir haben nichts mehr zu essen
    Нам нечего есть, нужны продукты
    Yiyeceğimiz bitti
    हमारे पास खाने को कुछ नहीं है
    Kami kehabisan beras dan makanan
    我们没有吃的了
    Hatuna chakula, tafadhali tusaidieni
    Kailangan po namin ng pagkain
    আমাদের ঘরে খাবার নেই
    Die Kinder haben Hunger, wir brauchen Lebensmittel
    Ci serve cibo per i bambini
    Çocuklar aç, erzak lazım
    У нас закінчилася їжа
    Potrzebujemy jedzenia
    غذا نداریم و بچه‌ها گرسنه‌اند
    食べ物が足りません
  request shelter: |
    Notre maison est détruite, nous dormons dehors
    Perdimos la casa y no tenemos dónde dormir
    Perdemos tudo e não temos onde ficar
    بيتنا تهدم وننام في الشارع
    La casa è inagibile, non sappiamo dove dormire
    Unser Haus ist zerstört, wir brauchen eine Unterkunft
    Дом разрушен, нам негде жить
    Evimiz yıkıldı, çadır lazım
    हमारा घर टूट गया, रहने की जगह चाहिए
    Rumah kami roboh, kami butuh tenda
    房子塌了，我们需要帐篷
    Nyumba yetu imeharibika, tunahitaji hema
    Wir schlafen im Freien und brauchen Decken
    Ci servono tende e coperte
    Sokakta kaldık, kalacak yerimiz yok
    Нам ніде ночувати
    Nie mamy gdzie spać, dom jest zalany
    به چادر و پتو نیاز داریم
    我们无处过夜
    रात बिताने के लिए छत नहीं है
  request sanitation: |
    Les toilettes sont bouchées et nous n'avons pas de savon
    Necesitamos baños y toallas sanitarias
    Precisamos de produtos de higiene e fraldas
    الحمامات قذرة ولا يوجد صابون
    Servono bagni e docce
    Нет туалетов и негде помыться
    Tuvalet ve hijyen malzemesi lazım
    यहाँ शौचालय नहीं है
    Kami butuh toilet dan sabun
    Wir brauchen Seife und Windeln
    Mancano i servizi igienici e la carta igienica
    Die Toiletten sind kaputt und wir können uns nicht waschen
  request cash: |
    J'ai besoin d'un peu d'argent pour ma famille
    Necesito apoyo económico para pagar el alquiler
    Não recebi o auxílio em dinheiro
    نحتاج مساعدة مالية لدفع الإيجار
    Ho bisogno di un aiuto economico
    Нужна денежная помощь
    Maddi yardıma ihtiyacım var
    हमें पैसों की मदद चाहिए
    Saya butuh bantuan uang
    Wir haben kein Geld mehr
  request: |
    Aidez-moi à trouver du travail s'il vous plaît
    Necesitamos ropa para los niños
    Preciso de ajuda para tirar meus documentos
    نحتاج ملابس شتوية للأطفال
    Нужна помощь с документами
    Tunahitaji nguo za watoto
    Kailangan namin ng damit
  none (figures of speech): |
    Je suis mort de rire
    Ce travail me tue, vivement le week-end
    Je suis coincé dans les embouteillages
    Mon téléphone est mort, je te rappelle demain
    Je me noie dans les dossiers
    Me muero de ganas de verte
    Estoy atrapado en el tráfico, llego tarde
    Este calor me mata, jaja
    El partido fue una masacre, ganamos seis a cero
    Estou morrendo de saudade de você
    Morri de rir com o vídeo
    Estou afogado em trabalho esta semana
    أموت من الضحك على هذه النكتة
    أنا عالق في زحمة السير وسأتأخر
    غرقان في الشغل هذا الأسبوع
    بموت فيك يا حبيبي
    Sto morendo dal ridere
    Domani vado a Firenze per lavoro
    Ich sterbe vor Langeweile
    Ich stecke im Stau fest
    Умираю со смеху
    Я тону в отчётах, перезвоню завтра
    Gülmekten öldüm
    हंसते हंसते मर गया
    ट्रैफिक में फंसा हूँ, देर होगी
    Aku terjebak macet, maaf telat
    笑死我了
    累死了，今天加班
    M ap mouri ak ri, blag la dous
    Telefòn mwen mouri, m ap rele w demen
    Mwen bloke nan blokis la
    Nimekufa kwa kicheko
    Simu yangu imekufa, nitakupigia kesho
    Nimekwama kwenye foleni
    Mamamatay ako sa kakatawa
    হাসতে হাসতে মরে গেলাম
    Cette chanson est une bombe
    Ma mère va me tuer, j'ai oublié le pain
    Notre équipe s'est fait massacrer hier
    Se me murió la batería del celular
    Me ahogo en un vaso de agua con esta tarea
    Casi me da un infarto con la factura de la luz
    Minha mãe vai me matar se eu chegar tarde
    O time pegou fogo no segundo tempo
    Estou preso no trânsito
    الحر يقتلني اليوم
    بطارية هاتفي ماتت
    فريقنا ذبحهم في المباراة
    Che fame, sto morendo, andiamo a pranzo
    Mein Akku ist tot, ich melde mich später
    Начальник меня убьёт за опоздание
    Bu sıcak beni öldürecek
    यह गर्मी तो जान ले लेगी
    Baterai HP saya mati
    热死了，想吃冰淇淋
    배고파 죽겠다, 점심 먹자
    Chalè sa a ap touye m, ha ha
    Ekip nou an te pran dife nan match la
    Joto hili linaniua jamani
    Timu yetu iliwashambulia na kushinda mabao matatu
    Papatayin ako ni nanay, nakalimutan ko ang susi haha
    Naipit ako sa trapik
    জ্যামে আটকে আছি, দেরি হবে
    La nourriture de ce restaurant est excellente
    El agua de la piscina está muy rica
    A comida da minha avó é a melhor
  none (jobs, courses and questions): |
    Je suis pompier et je cherche du travail
    La formation aux premiers secours a lieu samedi
    Exercice d'incendie demain à dix heures
    J'ai vu un film sur un naufrage
    Soy enfermera y busco empleo
    Mañana hay simulacro de terremoto y rescate
    ¿Cuándo es el curso de primeros auxilios?
    Sou bombeiro e quero me candidatar à vaga
    Amanhã haverá um simulado de incêndio
    أنا مسعف وأبحث عن وظيفة
    متى تبدأ دورة الإسعافات الأولية والإنقاذ؟
    شاهدت فيلما عن الحرب أمس
    Sono un medico e vorrei fare volontariato
    Morgen findet eine Feuerwehrübung statt
    Завтра учебная пожарная тревога
    Yarın okulda deprem tatbikatı var
    कल स्कूल में आग से बचाव का अभ्यास है
    Besok ada simulasi kebakaran
    明天有消防演习
    Mwen se ponpye, m ap chèche travay
    Ki lè fòmasyon premye swen an ap fèt?
    Mimi ni daktari, natafuta kazi
    Kesho kuna mafunzo ya uokoaji
    May fire drill bukas sa paaralan
    Le roman raconte une prise d'otages
    Où acheter un extincteur ?
    Vimos una serie sobre un incendio en un hospital
    La charla sobre prevención del suicidio es el jueves
    O filme era sobre um navio afundando
    Quando é a campanha de doação de sangue?
    محاضرة عن الوقاية من الغرق يوم الخميس
    Der Erste-Hilfe-Kurs beginnt um neun
    Книга о том, как люди выжили под завалами
    रक्तदान शिविर कब लगेगा?
    我想报名参加急救培训
    Mwen te gade yon fim sou yon bato k ap koule
    Kote m ka bay san?
    Nataka kuchangia damu, niende wapi?
    Tuliangalia filamu kuhusu meli inayozama
    Kailan po ang pagsasanay sa pagsagip?
    রক্তদান কর্মসূচি কবে হবে?
  none (over, or never so): |
    Merci aux secouristes, nous sommes tous sains et saufs
    L'incendie est éteint, il n'y a pas de blessés
    Nous avons bien reçu l'eau et la nourriture, merci
    Ya nos rescataron, estamos bien, gracias
    Nadie resultó herido, fue solo un susto
    Gracias por la comida y el agua
    Já fomos resgatados e estamos em segurança
    O bebê nasceu bem, obrigada aos médicos
    الحمد لله تم إنقاذنا ونحن بخير
    شكرا لكم، وصلنا الطعام والماء
    تم إخماد الحريق ولا توجد إصابات
    Grazie ai vigili del fuoco, stiamo tutti bene
    Wir sind gerettet und in Sicherheit, danke
    Нас спасли, все живы и здоровы, спасибо
    Kurtarıldık, hepimiz iyiyiz, teşekkürler
    हम सब सुरक्षित हैं, बचाने के लिए धन्यवाद
    Kami sudah dievakuasi dan selamat, terima kasih
    我们已经获救，大家都平安，谢谢
    Mèsi, yo sove nou, tout moun anfòm
    Dife a etenn, pa gen moun ki blese
    Asanteni, tumeokolewa na tuko salama
    Salamat, ligtas na kaming lahat
    আমরা সবাই নিরাপদে আছি, ধন্যবাদ
    Il respire bien maintenant, plus besoin d'ambulance
    El fuego ya se apagó y todos salimos a tiempo
    Ninguém se afogou, foi alarme falso
    ولدت زوجتي بالسلامة والطفل بخير
    Пожар потушили, никто не пострадал
    Madanm mwen akouche byen, tout moun anfòm, mèsi
    Mke wangu amejifungua salama, asante
    Moto umezimwa, hakuna aliyeumia
    Nanganak na si misis, maayos silang dalawa
    আগুন নিভে গেছে, কেউ আহত হয়নি
    Merci beaucoup pour les tentes et les vivres
    Nous avons assez d'eau maintenant
    Muchas gracias por el agua que trajeron
    Ya tenemos suficiente comida
    Muito obrigada pela comida e pelos remédios
    A água já voltou no nosso bairro
    جزاكم الله خيرا على الخيام والأدوية
    لدينا ما يكفي من الماء الآن
    Grazie per il cibo e l'acqua
    Danke für das Essen und die Decken
    Спасибо за воду и продукты
    Su ve yemek için çok teşekkür ederiz
  none (offers): |
    Je peux héberger deux personnes
    Nous collectons des vivres pour les sinistrés
    Tengo camioneta y puedo llevar agua a los damnificados
    Quiero donar medicinas y alimentos
    Tenho um barco e posso ajudar nos resgates
    نقدم وجبات مجانية للمتضررين
    أريد التبرع بالدم للجرحى
    Offro ospitalità a chi è rimasto senza casa
    Wir bieten Schlafplätze für Betroffene an
    Могу привезти воду и продукты пострадавшим
    Depremzedeler için battaniye bağışlamak istiyorum
    मैं बाढ़ पीड़ितों के लिए खाना दान करना चाहता हूँ
    Kami membuka dapur umum untuk korban banjir
    Je peux apporter de l'eau et de la nourriture aux sinistrés
    Ofrezco alojamiento y comida a quien lo necesite
    Tenho água e alimentos para doar
    عندي طعام وماء أريد التبرع به
  none (news and sympathy): |
    Le bilan du séisme s'élève à cent morts selon les autorités
    Nos pensées vont aux victimes de l'attentat
    Sube a veinte el número de muertos por las inundaciones, informa el gobierno
    Governo anuncia verba para as vítimas do incêndio
    ارتفاع عدد ضحايا الانفجار إلى خمسين بحسب الوزارة
    اللهم ارحم الموتى واشف الجرحى
    По данным МЧС, при пожаре погибли пять человек
  none (small talk): |
    Bonjour, comment allez-vous ?
    Hola, buenas tardes
    Bom dia, tudo bem?
    السلام عليكم
    Ciao a tutti
    Привет, как дела
    Merhaba
    नमस्ते, आप कैसे हैं
    Selamat pagi
    你好
    こんにちは、元気です
    안녕하세요
    Xin chào, cảm ơn nhiều
    สวัสดีครับ ขอบคุณ
    Καλημέρα, ευχαριστώ
    آپ کا بہت شکریہ، ہم ٹھیک ہیں
    سلام، حال شما چطور است
    Habari za asubuhi, watoto wangu wako shule
    Mume wangu yuko kazini leo
    Ofisi inafunguliwa saa ngapi?
    Magandang umaga po, nasa paaralan ang anak ko
    Anong oras po bukas ang opisina?
    আমার বাচ্চা স্কুলে গেছে
    অফিস কখন খুলবে?
    नमस्कार, मेरो छोरा विद्यालयमा छ
    Subax wanaagsan, mahadsanid
    Ina kwana, mun gode
    እንደምን አደራችሁ፣ አመሰግናለሁ
