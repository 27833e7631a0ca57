# The built-in codebook `needs`. A language model wrote these words, and no native speaker has checked them.
# Every message is searched for the words of all six languages, so a word is left out, put in quotation marks
# or made part of a phrase if it starts a common word of another meaning in any of them.
rescue:
  description: People are trapped under rubble or cut off by flood water, and must be rescued.
  priority: critical
  words:
    English: >-
      trapped; rescu; stranded; drowning; buried alive; under the rubble; under rubble; under the debris;
      under debris; under the ruin; under the concrete; stuck under; stuck inside; on the roof;
      alive under
    French: >-
      sous les décombre; sous des décombre; sous les débris; sous les ruine; coincé; piégé; enseveli;
      sauvetage; sauveteur; secouriste; se noie; vivant sous
    Spanish: >-
      atrapad; rescat; bajo los escombro; entre los escombro; sepultad; ahogando
    Portuguese: >-
      soterrad; resgat; ilhad; sob os escombro; nos escombro; afogando; no telhado
    Arabic: >-
      تحت الأنقاض; تحت الركام; عالق; محاصر; إنقاذ; أنقذونا; يغرق; نغرق
    Haitian Creole: >-
      anba dekonb; anba dekomb; anba debri; anba beton; kwense; sovtaj; vivan anba; bloke anba;
      pran anba; mare anba
medical:
  description: Someone is injured or sick, and needs a doctor, medicine or a hospital.
  priority: high
  words:
    English: >-
      doctor; hospital; clinic; ambulan; injur; wound; bleeding; sick; "ill"; illness; disease; fever;
      diarrh; cholera; infect; pregnant; first aid; health care; healthcare; insulin; broken leg;
      broken arm; medical; medicin; medicat; "medic"; "medics"; "nurse"; "nurses"; "hurt"; malaria
    French: >-
      médecin; docteur; hôpita; cliniq; infirmi; blessure; blessée; est blessé; malad; fièvre; soins;
      saigne; enceinte; accouch; des blessés; de blessés; les blessés; sont blessés; gravement blessé;
      médicament
    Spanish: >-
      herid; fiebre; diarre; sangrando; embarazad; primeros auxilio; médico; "médica"; enfermo; enferma;
      enfermedad; enfermera
    Portuguese: >-
      ferid; doente; doença; "febre"; remédio; grávida; primeiros socorro
    Arabic: >-
      طبيب; أطباء; طبية; دواء; أدوية; مستشفى; مشفى; إسعاف; جريح; جرحى; مصاب; مريض; مرضى; علاج; نزيف
    Haitian Creole: >-
      dokt; lopital; klinik; medsen; remèd; "blese"; lafyèv; fyèv; dyare; "swen"; "ansent"; enfimy;
      medika
water:
  description: We have no clean water to drink, and are thirsty.
  priority: medium
  words:
    English: >-
      water; thirst; dehydrat
    French: >-
      "eau"; "eaux"; "deau"; "leau"; soif; assoiff
    Spanish: >-
      "agua"; "aguas"; "tenemos sed"; sedient
    Portuguese: >-
      com sede; de sede
    Arabic: >-
      ماء; مياه; عطش
    Haitian Creole: >-
      dlo; swaf; akwatab
food:
  description: We have nothing to eat, are hungry and need food.
  priority: medium
  words:
    English: >-
      food; hungry; hunger; starv; "eat"; eaten; eating; meal; "rice"; famine; baby formula; "bread";
      "milk"
    French: >-
      nourri; faim; affamé; manger; aliment; vivres; "riz"
    Spanish: >-
      comida; hambr; "comer"; víveres; arroz
    Portuguese: >-
      famint; cesta básica; mantimento; com fome; de fome; passando fome; tenho fome; temos fome
    Arabic: >-
      طعام; غذاء; غذائي; أغذية; جوع; جائع; خبز; طحين; أكل; حليب
    Haitian Creole: >-
      manje; "mange"; grangou; "diri"; nourit; "manj"; "lafen"
shelter:
  description: We have lost our home and sleep outside, and need a tent or a place to stay.
  priority: medium
  words:
    English: >-
      shelter; "tent"; "tents"; tarp; homeless; blanket; sleeping outside; sleep in the street;
      sleep on the street; nowhere to sleep; place to sleep; place to stay; housing;
      sleeping in the street; sleeping on the street; sleep outside
    French: >-
      "abris"; hébergement; logement; belle étoile; "un abri"; "sans abri"; "d'abri"; "une tente";
      "de tente"; "des tentes"; "de tentes"; "les tentes"; une bâche; des bâches; de bâches
    Spanish: >-
      albergue; refugio; carpa; sin techo; sin hogar; cobija; frazada; tienda de campaña
    Portuguese: >-
      abrigo; desabrigad; desalojad; barraca; cobertor; sem teto
    Arabic: >-
      مأوى; إيواء; خيمة; خيام; خيم; بطاني; مشرد; في العراء
    Haitian Creole: >-
      sanzabri; dòmi nan lari; dòmi deyò; kote pou dòmi; "prela"; pwela; nan seren; bezwen abri;
      gen abri; abri pwovi; bezwen tant; bezwen tent; bezwen de tant; gen tant; genyen tant; yon tant;
      jwenn tant; jwen tant; mande tant; ak tant; avèk tant; manje tant; dlo tant; "ni tant"; "ti tant";
      "kek tant"; "nou tant"; "anba tant"; "tant pou"; "tant ak"; "tant nan"; "tant dlo"; "tant manje";
      "tant nou"; "tant yo"
missing_people:
  description: I am looking for a missing relative, and have had no news of them.
  priority: high
  words:
    English: >-
      missing person; missing people; is missing; are missing; still missing; went missing;
      missing since; last seen; no news of; no news from; not heard from; looking for my
    French: >-
      disparu; sans nouvelle; pas de nouvelle
    Spanish: >-
      desaparecid; busco a mi; paradero
    Portuguese: >-
      paradeiro; sem notícia
    Arabic: >-
      مفقود; فقدنا الاتصال
    Haitian Creole: >-
      disparèt; pa gen nouvèl; san nouvèl
safety:
  description: We are in danger from violence, armed men or thieves, and need protection.
  priority: high
  words:
    English: >-
      looting; looter; thief; thieves; robber; robbed; gunmen; gunshot; shooting; "rape"; raped; kidnap;
      violence; bandit; insecurity
    French: >-
      pillage; voleur; "viol"; violée; insécurité; hommes armés
    Spanish: >-
      saqueo; ladron; violencia; tiroteo; secuestr; insegur
    Portuguese: >-
      ladrão; ladrões; assalt; tiroteio; estupr; sequestr
    Arabic: >-
      نهب; سرقة; لصوص; عنف; اغتصاب; اختطاف; مسلحين; إطلاق نار
    Haitian Creole: >-
      "bandi"; kadejak; vyolans; ensekirite; piyaj; anpil vòlè; sekirite
sanitation:
  description: We need toilets, soap or a place to wash.
  priority: low
  words:
    English: >-
      toilet; latrine; "latrin"; "soap"; hygien; sanitation; sewage; diaper
    French: >-
      savon de; du savon; assainissement
    Spanish: >-
      letrina; jabón; higien; pañal; saneam
    Portuguese: >-
      sabão; sabonete; banheiro; esgoto; fralda
    Arabic: >-
      مراحيض; مرحاض; صابون; صرف صحي; حفاضات
    Haitian Creole: >-
      twalèt; ijyèn
cash:
  description: Please send money, cash or financial help.
  priority: low
  words:
    English: >-
      money; "cash"; financial help; financial aid; financial assistance
    French: >-
      "argent"; aide financi
    Spanish: >-
      dinero; ayuda económica
    Portuguese: >-
      dinheiro; ajuda financeira
    Arabic: >-
      نقود; فلوس; مساعدة مالية; مساعدات نقدية
    Haitian Creole: >-
      lajan; "kòb"
