"""The function words of the main languages, and which of these a text is in."""

from collections.abc import Mapping
from typing import NamedTuple

_ENOUGH = 0.12  # the share of a text that a list must cover
_MOST = 0.03  # and what a word of one or two letters may count for, since many languages have it


class FunctionWords(NamedTuple):
    """``cues`` announce a noun (in Japanese they follow it). ``joiners`` may be inside a term."""

    cues: frozenset[str]
    joiners: frozenset[str]
    words: frozenset[str]  # all of them


def _parse(text: str) -> FunctionWords:
    cues, joiners, others = (frozenset(part.split()) for part in text.split("|"))
    return FunctionWords(cues, joiners, cues | joiners | others)


_LISTS = {
    "en": """a an the its their your our my every another several | of | i me we us you he him his
    she her it they them this that these those who whom whose which what each any some all both
    either neither no not none nor and or but if so as than then because since while whether
    although though unless until when where why how here there also too very only just even more
    most less much many few other others such same own to in on at by for from with without within
    into onto upon about above below over under between among through during before after against
    across along towards toward via per up down out off am is are was were be been being have has
    had having do does did can cannot could may might must shall should will would itself himself
    herself themselves myself yourself ourselves however therefore thus yet still already again now
    often always never rather quite instead one two three etc 's 't n't it's don't doesn't once
    isn't aren't can't won't didn't i'm you're we're they're we'll you'll i've we've""",
    "de": """der die das den dem des ein eine einen einem einer eines im am zum zur vom beim ins
    seine seinen seiner ihre ihren ihrer keine keinen | von für | ich mich mir du dich dir er ihn
    ihm sie ihr ihnen es wir uns euch man sich sein seinem seines ihrem ihres mein meine meinen
    unser unsere unseren unserer dies diese dieser dieses diesen diesem jede jeder jedes jeden jedem
    kein alle allen aller alles einige einigen andere anderen mehrere viele welche welcher welches
    deren dessen denen wer was wo wie wann warum und oder aber sondern denn dass daß ob wenn weil da
    als während obwohl damit indem sowie nicht nur auch noch schon bereits sehr so dann hier dort
    mehr doch jedoch daher also dazu dabei dafür davon darauf daran selbst immer nie nun jetzt an
    auf aus bei bis durch gegen hinter in mit nach neben ohne seit über um unter vor zu zwischen ab
    bin ist sind war waren wäre sei gewesen habe hat haben hatte hatten wird werden wurde wurden
    würde worden kann können konnte könnte muss muß müssen soll sollen sollte sollten darf dürfen
    will zwei drei usw""",
    "fr": """un une du des au aux les le la l' cet cette ces son sa ses leurs notre nos votre vos
    mon ma mes chaque plusieurs | de d' du des à en | je j' me m' moi tu te t' toi il elle on nous
    vous ils elles se s' soi lui leur eux y ce c' ça cela ceci celui celle ceux celles qui que qu'
    quoi dont où quel quelle quels quelles lequel laquelle lesquels tout toute tous toutes autre
    autres même mêmes aucun aucune certains certaines quelques tel telle et ou mais donc ni car si
    comme quand lorsque lorsqu' puisque parce puis alors ainsi aussi cependant toutefois également
    ne n' pas plus moins très trop peu beaucoup encore déjà toujours jamais ici là comment pourquoi
    dans sur sous par pour avec sans chez vers entre contre depuis pendant avant après selon dès
    lors afin jusqu' via suis est sommes êtes sont était étaient sera seront serait soit soient être
    été étant ai a avons avez ont avait avaient aura aurait avoir ayant peut peuvent pouvez pourra
    pourrait doit doivent faut deux trois etc l d qu n s c j""",
    "es": """el la los las un una unos unas del al su sus cada mi mis nuestro nuestra | de del | yo
    me tú te él ella ello ellos ellas usted ustedes nosotros nos se le les lo este esta esto estos
    estas ese esa eso esos esas que qué quien cual cuales cuyo donde cuando como cómo todo toda
    todos todas otro otra otros otras mismo misma algún alguna algunos algunas cualquier y e o u
    pero sino ni si porque aunque mientras pues no más menos muy ya también sólo así aquí a en con
    sin por para sobre entre hasta desde hacia contra según durante mediante tras antes después es
    son era fue fueron será sea ser sido está están estar ha han he hemos hay había haber puede
    pueden debe deben dos tres""",
    "it": """il lo la l' i gli le un uno una un' del dello della dei degli delle dell' al alla all'
    ai alle nel nella nell' nei nelle dal dalla dall' sul sulla sull' suo sua suoi ogni | di d' da
    del della dei delle dell' | io mi tu ti lui lei noi ci voi vi loro si ne esso essa questo questa
    questi queste quello quella quelli che chi cui quale quali dove quando come tutto tutti tutte
    altro altri altre stesso alcuni alcune e ed o ma né se perché mentre quindi anche non più meno
    molto già solo così qui a ad in con su per tra fra senza contro durante dopo è sono era sarà sia
    essere ha hanno ho abbiamo avere viene vengono può possono deve devono due tre""",
    "pt": """o a os as um uma uns umas do da dos das no na nos nas ao aos à às pelo pela num numa
    seu sua seus suas cada | de do da dos das | eu me tu te ele ela eles elas nós você vocês se lhe
    este esta estes estas esse essa esses essas isto isso deste desta neste nesta que quem qual
    quais onde quando como todo toda todos todas outro outra outros outras mesmo alguns algumas
    qualquer e ou mas nem porque embora enquanto pois não mais menos muito já também só apenas assim
    aqui em com sem por para sobre entre até desde contra durante após é são era foi foram será seja
    ser sido está estão estar tem têm ter há pode podem deve devem dois duas três""",
    "nl": """de het een hun uw onze mijn elke geen | van voor | ik me mij jij je u hij hem zij ze
    haar wij we ons men zich er dit dat deze die wie wat welke waar wanneer hoe alle andere sommige
    veel en of maar want omdat als dan terwijl dus niet ook nog al wel zeer zo meer hier daar nu aan
    bij door in met na naar om onder op over te tegen tot tussen uit zonder ben is zijn was waren
    heb heeft hebben had wordt worden werd kan kunt kunnen moet moeten zal zullen zou twee drie""",
    "sv": """en ett sin sitt sina din ditt dina varje denna detta dessa | av för | jag mig du dig
    han honom hon henne den det vi oss ni de dem man sig som vem vad vilken vilket vilka alla andra
    någon något några och eller men att om när där hur eftersom än så inte också även bara mer
    mycket här nu då i på till med från vid under över efter före mellan genom utan mot är var vara
    varit har hade ha blir blev kan kunde ska skall skulle måste två tre""",
    "da": """en et sin sit sine din dit dine hver denne dette disse | af av for | jeg mig meg du dig
    han ham hun hende den det vi os oss de dem man sig seg som der hvem hvad hva hvilken hvilke alle
    andre nogen noget nogle noen og eller men at å hvis når hvor hvordan fordi end så ikke også kun
    mere meget her nu da i på til med fra ved om under over efter etter før mellem uden mod er var
    være været har havde have bliver blir blev kan kunne skal skulle vil ville må to tre""",
    "pl": """w we z ze na do od dla o po przez przy bez pod nad | | ja mnie ty on ona ono my nas wy
    oni go mu jej jego ich im się ten ta to te tego tej tym tych który która które którego której
    których którym co kto każdy wszystkie i a oraz lub albo ale czy że aby żeby jeśli jeżeli gdy
    kiedy gdzie jak bo ponieważ więc niż nie tak też także również tylko już jeszcze bardzo jednak
    za przed między jako jest są był była było były być będzie ma mają może można musi""",
    "cs": """v ve z ze na do od pro o po při bez pod nad k ke u s | | já mě ty on ona ono my nás vy
    vám oni ho mu jej jeho její jejich se si ten ta to tento tato toto tyto toho tom tím který která
    které kteří co kdo každý všechny a i nebo ale či že aby pokud když kde jak protože než ne tak
    také jen pouze již už ještě velmi však za před mezi jako je jsou jsem jsme jste není byl byla
    bylo byly být bude by má mají může lze musí""",
    "ru": """в во на с со к ко о об от из для по при без под над у до | | я меня мне ты он она оно
    мы нас нам вы вас вам они его её ее их ему ей им них себя свой свои этот эта это эти этого этой
    этом этих тот то того том который которая которое которые которых что кто все всё всех каждый и
    а но или либо если чтобы когда где как так потому чем не ни нет же ли бы также тоже только уже
    ещё очень однако за перед между через после есть был была было были быть будет будут может могут
    можно должен два три""",
    "ja": """を が は の | の | に へ と で も や か から まで より など て た だ な し する さ れ
    れる ます です ない いる ある こと もの ため よう この その これ それ
    私 彼 的 中 上 時 用 場合""",
    "zh": """的 个 個 种 種 些 该 該 | 的 | 了 着 著 过 過 是 在 有 和 与 與 或 及 而 但 但是 也 都
    就 还 還 又 不 没 沒 没有 很 更 最 我 你 您 他 她 它 我们 我們 你们 他们 他們 它们 这 這 那 这个
    這個 这些 那些 一 一个 一個 一些 其 此 之 所 把 被 将 將 对 對 从 從 向 到 为 為 以 于 於 由 给
    中 上 下 会 會 能 要 可 可以 如果 因为 所以 等 吗 呢 吧 地 得 来 时 并""",
}
FUNCTION_WORDS = {code: _parse(text) for code, text in _LISTS.items()}


def covering_language(counts: Mapping[str, int]) -> str | None:
    """The language whose list covers most of these lower-case words, if any covers enough.

    >>> [covering_language(dict.fromkeys(text.split(), 1)) for text in ("el uso del", "hyvää yötä")]
    ['es', None]
    """
    total = sum(counts.values())
    covered = {
        code: sum(
            min(counts.get(word, 0), total if word[2:] else 2 + _MOST * total)
            for word in listed.words
        )
        for code, listed in FUNCTION_WORDS.items()
    }
    best = max(covered, key=covered.__getitem__)
    return best if covered[best] > _ENOUGH * total else None
