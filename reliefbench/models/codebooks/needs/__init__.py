"""The built-in codebook `needs`.

A language model wrote these words, and no native speaker has checked them. Every message is searched for the
words of all six languages. So a word that also starts a common word of another meaning in any of them is in
quotation marks, or is part of a phrase: Creole's "tant" is a tent, and French's is not.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from reliefbench.models.codebooks.entries import PRIORITIES, Code, split_lines

NEEDS = "needs"
UNCHECKED = "Its words and examples were written by a language model, and no native speaker has checked them."
FOLDER = Path(__file__).parent
EVIDENCE = FOLDER / "evidence.json"  # a copy of what the stage of that name wrote
THREAT = "threat"
REQUEST = "request"


class WrittenExample(NamedTuple):
    """A model-written message. `labels` may also hold `THREAT` and `REQUEST`."""

    text: str
    labels: list[str]
    is_english: bool


@cache
def written_examples() -> list[WrittenExample]:
    from ruamel.yaml import YAML

    return [
        WrittenExample(text, labels.split(), language == "english")
        for language, blocks in YAML(typ="safe").load(FOLDER / "examples.yaml").items()
        for labels, block in blocks.items()
        for text in split_lines(block)
    ]


def built_in_label(code: Code) -> str | None:
    """The label of `needs` that an entry still is: one whose description, or most of whose words, it has.

    A name says too little. A team may translate it, and another team's "water" may be about floods.
    """
    for built_in in needs():
        shared_words = set(built_in.words) & set(code.words)
        if code.description == built_in.description or 2 * len(shared_words) > len(built_in.words):
            return built_in.label
    return None


def needs() -> list[Code]:
    """Its entries, the most urgent first.

    Each has a line of words for English, French, Spanish, Portuguese, Arabic and Haitian Creole.
    """
    return [
        Code(
            "rescue",
            "People are trapped under rubble or cut off by flood water, and must be rescued.",
            words="""
                trapped; rescu; stranded; drown; buried alive; buried under; rubbl; ruble; under the debri;
                    under debri; in the debri; under the ruin; under the concrete; under the house;
                    under the building; under the wreck; stuck under; stuck in; pinned under; on the roof;
                    alive under; alive in; still alive; on fire; caught fire; a fire; is burning;
                    firefighter; fire fighter; firem; fire brigade; fire truck; stuck inside; alive inside
                décombre; sous les débris; sous les ruine; sous la maison; sous le béton; coincé; piégé;
                    enseveli; sauvetage; sauveteur; secouriste; au secours; se noie; noyade; sur le toit;
                    vivant sous; encore vivant; encore en vie; incendi; "en feu"; pris feu; pompier
                atrapad; rescat; escombro; sepultad; ahogando; en el techo; en la azotea; sigue vivo;
                    siguen vivo; con vida; "socorro"; en llamas; bombero
                soterrad; resgat; ilhad; preso sob; presos sob; afogando; no telhado; ainda vivo;
                    pegando fogo; em chamas; bombeiro
                الأنقاض; الركام; عالق; محاصر; إنقاذ; أنقذونا; النجدة; يغرق; نغرق; على السطح; على قيد الحياة;
                    حريق; إطفاء
                dekonb; dekomb; anba debri; anba beton; anba kay; anba dal; kwense; sovtaj;
                    vivan anba; ki vivan; toujou vivan; vivan toujou; bloke anba; pran anba; mare anba;
                    o sekou; osekou; voye sekou; ap neye; ap nwaye; sou do kay; "dife"; ponpy; ponpi
            """,
            priority=PRIORITIES["critical"],
        ),
        Code(
            "medical",
            "Someone is injured or sick, and needs a doctor, medicine or a hospital.",
            words="""
                doctor; hospital; clinic; ambulan; injur; wound; bleeding; sick; "ill"; illness; disease;
                    fever; diarrh; cholera; infect; pregnant; first aid; health care; healthcare; insulin;
                    broken leg; broken arm; medical; medicin; medicat; "medic"; "medics"; "nurse"; "nurses";
                    "hurt"; malaria
                médecin; docteur; hôpita; cliniq; infirmi; blessure; blessée; est blessé; malad; fièvre;
                    soins; saigne; enceinte; accouch; des blessés; de blessés; les blessés; sont blessés;
                    gravement blessé; médicament
                herid; fiebre; diarre; sangrando; embarazad; primeros auxilio; médico; "médica"; enfermo;
                    enferma; enfermedad; enfermera
                ferid; doente; doença; "febre"; remédio; grávida; primeiros socorro
                طبيب; أطباء; طبية; دواء; أدوية; مستشفى; مشفى; إسعاف; جريح; جرحى; مصاب; مريض; مرضى; علاج;
                    نزيف
                dokt; lopital; klinik; medsen; remèd; "blese"; lafyèv; fyèv; dyare; "swen"; "ansent"; enfimy;
                    medika
            """,
            priority=PRIORITIES["high"],
        ),
        Code(
            "missing_people",
            "I am looking for a missing relative, and have had no news of them.",
            words="""
                missing person; missing people; is missing; are missing; still missing; went missing;
                    missing since; last seen; no news of; no news from; not heard from; looking for my
                disparu; sans nouvelle; pas de nouvelle
                desaparecid; busco a mi; paradero
                paradeiro; sem notícia
                مفقود; فقدنا الاتصال
                disparèt; pa gen nouvèl; san nouvèl
            """,
            priority=PRIORITIES["high"],
        ),
        Code(
            "safety",
            "We are in danger from violence, armed men or thieves, and need protection.",
            words="""
                looting; looter; thief; thieves; robber; robbed; gunmen; gunshot; shooting; "rape"; raped;
                    kidnap; violence; bandit; insecurity; abuse; harass; molest; sexual assault
                pillage; voleur; "viol"; violée; insécurité; hommes armés; harcèl; abus sexuel
                saqueo; ladron; violencia; tiroteo; secuestr; insegur; "acoso"; "abuso"; maltrat
                ladrão; ladrões; assalt; tiroteio; estupr; sequestr; assédio
                نهب; سرقة; لصوص; عنف; اغتصاب; اختطاف; مسلحين; إطلاق نار; تحرش
                "bandi"; kadejak; vyolans; ensekirite; piyaj; anpil vòlè; sekirite
            """,
            priority=PRIORITIES["high"],
            sensitive=True,
        ),
        Code(
            "water",
            "We have no clean water to drink, and are thirsty.",
            words="""
                water; thirst; dehydrat
                "eau"; "eaux"; "deau"; "leau"; soif; assoiff
                "agua"; "aguas"; "tenemos sed"; sedient
                com sede; de sede
                ماء; مياه; عطش
                dlo; swaf; akwatab
            """,
            priority=PRIORITIES["medium"],
        ),
        Code(
            "food",
            "We have nothing to eat, are hungry and need food.",
            words="""
                food; hungry; hunger; starv; "eat"; eaten; eating; meal; "rice"; famine; baby formula;
                    "bread"; "milk"
                nourri; faim; affamé; manger; aliment; vivres; "riz"
                comida; hambr; "comer"; víveres; arroz
                famint; cesta básica; mantimento; com fome; de fome; passando fome; tenho fome; temos fome
                طعام; غذاء; غذائي; أغذية; جوع; جائع; خبز; طحين; أكل; حليب
                manje; "mange"; grangou; "diri"; nourit; "manj"; "lafen"
            """,
            priority=PRIORITIES["medium"],
        ),
        Code(
            "shelter",
            "We have lost our home and sleep outside, and need a tent or a place to stay.",
            words="""
                shelter; "tent"; "tents"; tarp; homeless; blanket; sleeping outside; sleep in the street;
                    sleep on the street; nowhere to sleep; place to sleep; place to stay; housing;
                    sleeping in the street; sleeping on the street; sleep outside
                "abris"; hébergement; logement; belle étoile; "un abri"; "sans abri"; "d'abri"; "une tente";
                    "de tente"; "des tentes"; "de tentes"; "les tentes"; une bâche; des bâches; de bâches
                albergue; refugio; carpa; sin techo; sin hogar; cobija; frazada; tienda de campaña
                abrigo; desabrigad; desalojad; barraca; cobertor; sem teto
                مأوى; إيواء; خيمة; خيام; خيم; بطاني; مشرد; في العراء
                sanzabri; dòmi nan lari; dòmi deyò; kote pou dòmi; "prela"; pwela; nan seren; bezwen abri;
                    gen abri; abri pwovi; bezwen tant; bezwen tent; bezwen de tant; gen tant; genyen tant;
                    yon tant; jwenn tant; jwen tant; mande tant; ak tant; avèk tant; manje tant; dlo tant;
                    "ni tant"; "ti tant"; "kek tant"; "nou tant"; "anba tant"; "tant pou"; "tant ak";
                    "tant nan"; "tant dlo"; "tant manje"; "tant nou"; "tant yo"
            """,
            priority=PRIORITIES["medium"],
        ),
        Code(
            "sanitation",
            "We need toilets, soap or a place to wash.",
            words="""
                toilet; latrine; "latrin"; "soap"; hygien; sanitation; sewage; diaper
                savon de; du savon; assainissement
                letrina; jabón; higien; pañal; saneam
                sabão; sabonete; banheiro; esgoto; fralda
                مراحيض; مرحاض; صابون; صرف صحي; حفاضات
                twalèt; ijyèn
            """,
            priority=PRIORITIES["low"],
        ),
        Code(
            "cash",
            "Please send money, cash or financial help.",
            words="""
                money; "cash"; financial help; financial aid; financial assistance
                "argent"; aide financi
                dinero; ayuda económica
                dinheiro; ajuda financeira
                نقود; فلوس; مساعدة مالية; مساعدات نقدية
                lajan; "kòb"
            """,
            priority=PRIORITIES["low"],
        ),
    ]


# Words of a threat to life, a language on each line. They are evidence that the trained model weighs. It
# needs them most where the encoder does not know the language, as in the last nine.
THREAT_WORDS = """
    not breathing; "t breathe"; cannot breathe; cant breath; stopped breathing; unconscious; no pulse;
        heart attack; choking; convuls; seizure; overdos; poisoned; bleeding; losing blood; in labour;
        in labor; giving birth; is dying; are dying; going to die; will die; kill myself; end my life;
        want to die; suicid; kill me; kill us; killing people; been shot; stabb; shooting at; with guns;
        gunmen; armed men; hostage; kidnapp; being raped; drowning; sinking; swept away; trapped;
        under the rubble; buried alive; on fire; "sos"; "s o s"; mayday; save us; rescue us
    respire plus; respire pas; inconscient; crise cardiaque; hémorragie; saigne; accouche; va mourir;
        allons mourir; me tuer; nous tuer; hommes armés; tirent sur; se noie; sous les décombres; coincé;
        "en feu"; au secours; sauvez
    no respira; puede respirar; infarto; desangr; de parto; está muriendo; a morir; matarme; a matar;
        quitar la vida; quitarme la vida; disparando; hombres armados; ahogando; hundiendo; atrapad;
        en llamas; "auxilio"; "socorro"
    não respira; desmai; sangrando; morrendo; vai morrer; me matar; atirando; homens armados; afogando;
        afundando; soterrad; pegando fogo
    لا يتنفس; لا تتنفس; فقد الوعي; ينزف; نزيف; يموت; سنموت; انتحر; يقتل; مسلحون; يغرق; نغرق; تحت الأنقاض;
        محاصر; النجدة; أنقذونا
    pa ka respire; pa respire; pa ka soufl; pa soufl; pèdi konesans; san konesans; endispoze; senyen;
        pèdi san; anpil san; akouch; tranche; pral mouri; prèske mouri; ak lavi m; ap tire;
        touye tèt; tiye tèt; pral touye; vle touye; l ap touye; y ap touye; pral tiye; y ap tiye;
        "zam"; nèg ame; manchèt; kouto; pran bal; kidnap; kadejak; neye; nwaye; ap koule; ap monte;
        anba dekonb; anba beton; anba dal; kwense; pa ka soti; pa ka sòti; tonbe sou; pran dife; ap boule;
        pwazon; kriz kè; sove nou
    *pumui; kupumua; *zimia; *poteza fahamu; hana fahamu; "damu"; *jifungua; uchungu; anakufa; tunakufa;
        atakufa; tutakufa; *jiua; *niua; *tuua; kuua; wanaua; bunduki; risasi; silaha; "kisu"; mapanga;
        *shambulia; *nazama; *mezama; *sombwa; *mekwama; *naswa; kifusi; vifusi; *naungua; waka moto;
        "sumu"; nyoka; *tuokoe; okoa
    humihinga; makahinga; ng malay; walang malay; "dugo"; dinudugo; dumudugo; manganganak; nanganganak;
        inaatake; inatake; mamamatay; magpakamatay; magpapakamatay; papatayin; binaril; binabaril;
        "baril"; sinaksak; nalulunod; lumulubog; inanod; natabunan; naipit; nasa bubong; makalabas;
        nasusunog; nalason; saklolo
    শ্বাস; নিঃশ্বাস; অজ্ঞান; রক্ত; প্রসব; মারা যা; মরে যাব; আত্মহত্যা; মেরে ফেল; গুলি; হামলা; ডুবে; ভেসে;
        আটকে; আটকা; চাপা পড়; আগুন লেগে; বিষ খে; সাপে; বাঁচা
    सास फेर; बेहोस; रगत; आत्महत्या; पुरिए; च्यापिए; डुब्; आगलागी; बचाउ
    neefsan; miyir; dhiig; dhimanaya; "dilayaa"; hubaysan; rasaas; weerar; qaraq; gubanaya; badbaadi
    numfashi; ya suma; ta suma; "jini"; nakuda; mutuwa; "kashe"; bindiga; kawo hari; mana hari;
        nutse; gobara; ku cece
    መተንፈስ; አይተነፍስ; ራሱን ስቶ; እየደማ; እየሞተ; ሊገድ; ታጣቂ; እየሰመጠ; እሳት; አድኑን; ድረሱልን
    மூச்சு; மயங்கி; இரத்த; ரத்த; தற்கொலை; கொல்ல; துப்பாக்கி; மூழ்க; சிக்கி; காப்பாற்று
    숨을; 의식이 없; 출혈; 자살; 죽고 싶; 죽이려; 갇혀; 갇혔; 불이 났; 물에 빠; 살려
"""
