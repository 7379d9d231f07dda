"""Words that hold sentences together and name no topic."""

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
