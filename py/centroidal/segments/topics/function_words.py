"""Words that name no topic: those that hold sentences together, and those that suit any subject."""

# English, German, French, Spanish, Portuguese, Italian, Dutch and Russian. Those that are
# content words in another of these, such as "war", "die", "car" and "son", are left out.
FUNCTION_WORDS = frozenset(
    """
    about after again all also am an and any are aren as at be because been before being but by
    can cannot could couldn did didn do does doesn doing don for from get got had has hasn have
    haven having he hello her here hi him his how if in into is isn it its just like ll me might
    more much my need of on one only or other our please re she should so some than thank thanks
    that the their them then there these they this those to too us ve very want was wasn we were
    what when where which while who why will with would you your
    aber als auch auf aus bei bitte das dass dem der des ein eine einem einen einer es für habe
    haben ich ihr im ist mein meine mich mir mit nach noch oder sehr sich sie sind und von wie wir
    wird wurde zu zum zur
    au aux avec ce cette dans de du elle en est et il je la le les ma mais mes mon nous pour qu
    que qui sont sur très un une vous
    al como con el esta este las lo los mi muy para pero por se su una
    ao com da dos em eu meu minha na os um uma
    che della di gli mia mio per sono
    aan dat een het ik maar mijn met naar ook op te voor zijn
    бы был была вы да для до же за из или как ко меня мне моя мы на но он она от по то что это
    """.split()  # noqa: SIM905
)

# These may stand in a name ("card not working", "top up"), but never alone.
VAGUE_WORDS = frozenset(
    """
    above actually against ago almost already always another anymore anyone anything anyway around
    away back below best better between both came come comes coming down during each either else
    enough even ever every everyone everything few first getting give given gives go goes going gone
    gonna good great im instead know last least less let little lot lots made make makes making many
    may maybe most must needed needs never new next no nor not nothing now off often oh ok okay once
    others out over own put quite rather really said same say says see seems shall should since
    someone something soon still such sure take takes tell thing things think though through took
    two under until up upon use used uses using via wanna wanted wants way well went whether within
    without won yeah yes yet
    kein keine nicht nur schon pas plus non más mas não niet geen не нет
    """.split()  # noqa: SIM905
)
PLAIN_WORDS = FUNCTION_WORDS | VAGUE_WORDS
