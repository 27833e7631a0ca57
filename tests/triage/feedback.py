"""A synthetic codebook of community feedback with 154 codes, and synthetic messages for it."""

from itertools import product

import numpy as np

from reliefbench.models.codebooks.entries import Code

# Each topic's name, and then what people call it.
TOPICS = [
    "drinking water; the water truck; clean water; the tap; the borehole",
    "food rations; the rice; the food parcel; flour and oil; our meals",
    "shelter; the tents; the tarpaulins; roofing sheets; the housing",
    "cash assistance; the money; the cash transfer; the payment; the grant",
    "latrines; the toilets; the latrine block; the lavatories; the pit latrine",
    "hygiene kits; the soap; sanitary pads; the washing kit; toothpaste",
    "vaccination; the vaccine; the injections; the measles jab; immunisation",
    "the clinic; the health centre; the doctor; the hospital; the nurses",
    "medicines; the tablets; the drugs; the pharmacy; antibiotics",
    "education; the school; the classes; the teachers; the lessons",
    "registration; the beneficiary list; the ration card; signing up; the enrolment",
    "transport; the bus; the shuttle; the ride to town; the minibus",
    "electricity; the power; the generator; the solar lamps; the lighting",
    "clothing; the clothes; the jackets; the shoes; winter coats",
    "farming inputs; the seeds; the fertiliser; the hoes; farm tools",
    "livestock support; the goats; the animal feed; the vet; the cattle",
    "employment; the jobs; the work programme; the hiring; daily labour",
    "security; the guards; the police patrol; the night watch; the checkpoint",
    "burials; the funerals; the burial team; the cemetery; the graves",
    "legal aid; the lawyer; the legal advice; the court case; the legal office",
    "the hotline; the phone line; the call centre; the helpline; the toll-free number",
    "cooking fuel; the firewood; the charcoal; the gas cylinders; the stoves",
]
# For each kind of feedback: its type, its description, and then how people put it.
KINDS = {
    "when": "Question; A question about when {} will be available; When will we get {}?; What day can we "
    "expect {}?; How long must we wait for {}?; Is there a date for {}?; Tell me the time of {}; "
    "Do you know if it is this week for {}?",
    "who": "Question; A question about who is eligible for {}; Who can get {}?; Do I qualify for {}?; Are "
    "widows entitled to {}?; What are the criteria for {}?; Can newcomers also have {}?; Is my family "
    "included in {}?",
    "quality": "Complaint; A complaint about the poor quality of {}; We are unhappy with {}, very bad; "
    "Terrible quality, {}; I must complain about the state of {}; Nothing works with {}; It is a disgrace, "
    "{}; We found {} useless",
    "unfair": "Complaint; A report of corruption or favouritism in {}; The chief keeps {} for his relatives; "
    "They ask for a bribe for {}; Only their friends get {}; It is unfair how they share {}; The committee "
    "steals from {}; We had to pay secretly for {}",
    "more": "Request; A request for more of {}; Please increase {}; We need more of {}; There is not enough "
    "of {}; Kindly bring us {}; Our village lacks {}; We are asking you for {}",
    "rumour": "Rumour; A rumour or belief about {}; People say there is a curse on {}; I heard they will "
    "stop {}; They say foreigners use {} to spy; There is a story going round about {}; My neighbour claims "
    "there is a plot behind {}; It is rumoured that danger comes from {}",
    "thanks": "Praise; Thanks or praise for {}; Thank you for {}; We are grateful for {}; God bless you for "
    "{}; We are very happy with {}; Well done on {}; I really appreciate {}",
}
_OPENINGS = ["", "", "Hello. ", "Good morning, I live in block 4. ", "This is from the north camp. "]


def _codes():
    for topic, (kind, forms) in product(TOPICS, KINDS.items()):
        names = topic.split("; ")
        feedback_type, description, *forms = forms.split("; ")
        messages = [form.format(name) for form, name in product(forms, names)]
        order = np.random.default_rng(list(f"{names[0]} {kind}".encode())).permutation(len(messages))
        yield feedback_type, names[0], kind, description.format(names[0]), [messages[i] for i in order]


def codebook(examples=3):
    return [
        Code(f"{topic} {kind}", description, examples=messages[:examples], groups=(feedback_type, topic))
        for feedback_type, topic, kind, description, messages in _codes()
    ]


def messages(each=4):
    """Messages that are not among a code's first three examples, and the position of each one's code."""
    texts = [text for *_, messages in _codes() for text in messages[-each:]]
    texts = [_OPENINGS[row % len(_OPENINGS)] + text for row, text in enumerate(texts)]
    return texts, np.arange(len(texts)) // each
