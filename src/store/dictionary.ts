/**
 * What deflate may refer to from a blob's first byte: the 2,000 words that save most in English manuals and textbooks,
 * the best last. It is part of the stored format, so it must never change.
 */
export const DICTIONARY = Buffer.from(
  `
assumptions annotations typing runs rewrite reverse resolve reports remains moving lookups kwargs invoke highest extends
easy developments develop demonstrates demonstrated decades construction college collect checked behave ancient timeline
thousand resolved reset presence planning parse military measured label improved hundreds everyday earth december areas
vulnerabilities tuples toward synchronization suppressed socket separately repeat office move layout instrument
foreignkey fail eighteenth digits differ dialog days constructs cloudtrail california businesses appreciate append
allocation affiliates wikipedia uploading universal twentieth triggered trade terminate summarize scheduled saved
restoring reach quality permanent passwords overall nations logic listing letters involving introduce industrialization
imagine duplicate dominated deploying dashboard conflicts computing bound behaviour aggregate task east warnings
transferred track submit searched representative querying placeholder philosopher mostly lookup layer iterable
introducing industry hours handlers functioning flexible final exit escape entering editor dropping downloading
distinction deployed contributor contributed constitutional classification browsers blank auditing achieved unauthorized
technological psychologists possibilities physiological philosophers newline nevertheless modifications milliseconds
item interactively instantiated inbound httpresponse hand differs contribution conceptually compile closely astronomical
alphanumeric adds pages fully cross unexpected understood thread subset subnet screen rest republican religious
protocols programmatically optimized middleware membership marked manner invalidparametervalueexception internals
interests increasing increases fact evolution employees efficiency education distances descriptor department consumers
completing come caused backwards approaches answering addressed activities symbolic somewhat sends routines registry
recovery queue prevents operates managers launched kind insights going free fraction focus evidence entities drop
detected delivery debug blocking anywhere science obvious monitor efforts devices culture builtin brought answers
aliases affects year supply owners octave middle latter highly github branch scope partitioned macos instantiate
inheritance conditional calculation aware signature setupvpnconnections september secondary rendering presented
listening guarantee financial discovery democracy decorator challenge word widespread whitespace white turned trying
transforms specifications signal sharing searches runtime restricted repository provider port older nearly meaningful
manual manipulating loaded lives leave kubernetes involves interactions intelligence integerfield individually idea
hostname handles finished filesystem feedback federal factors extend expanded evaluation european entity enforce dropped
decimal customized coordinate converts characteristic assignment serialization environmental comprehensive upper ideas
upload symbol spread root parser nested indeed grants design surface suppose pricing domains despite covered choices
unchanged tutorials trailing telescope technique slightly selecting redundant recursively readline publication protected
priority materials invoking interrupt integrate insensitive illustrated hierarchy governments february extremely
existence everyone dynamodb conversions continues believed allocated agreement activate visibility strong rule
principles positional percentage overriding linked industrial forces dimensions cloudfront chosen algorithms acceptable
multi ascii ahead workers timeout term subscription representatives profile percent mathematical largely json
independence four extract english virginia universe terminal research reported projects politics places personal origin
load limits involved inserted happen formed europe cultural commit category behind author semantics requiring relations
precision lowercase indicated pane home core western welcome underscores serve respond prepare loading fixed considering
communities buckets side native introduces guaranteed functional edit attach study strongly route removing remember
queryset prepared millions incoming extra division distance contexts chapters captured began basis backward abstract
wanted verification suggested series samples reached portion partial parsing overrides nation missing migration member
logs lambda invoked intermediate institutions improve helpful filtering extensive examining effective discusses
direction dictionaries diagram config compliant commons combinations centuries cascade assumed topic fails turn
vulnerability sophisticated manytomanyfield authenticated whole washington underscore triggers translated structured
statistical sense rows remain reasonable readable powershell potentially philosophy parentheses obtain keep javascript
helps health give floating faster evaluate emscripten else determining datetime corresponds continuous consisting
composed collections choice categories assuming appearance adminguide wrapper trusted benefit utilities streaming
solutions selection recognize increased incorrect concerned window taking remote good down workdocs society simplest
sessions printing outcomes operate obtained learned interruption internationalized implicit gateway exchange encoded
discover contributing connectivity cloud citizens choosing benefits aspects articles ultimately supporting scientists
issued invocation developing democratic compliance attempting assign total shell setup referencing force experiences
composition attribution alias unix sent real principal host debugging companies committed collected streams routing
publish natural granted elastic divided confirm prompt products postgres positive parent packages outbound
organizational movement master family engine criteria backends startup retrieving really presidential modern
manipulation leading identifies entered discovered declare correspond concurrently completion traceback producing
partition importing identical encounter copyright webassembly think temperature surrounding ordering furthermore
entirely declaration comments rights review keys blocks psychological popular philosophical opportunities filters
distributions derived deleted balance superusers simultaneously sequences releases reduce receives random practices
positions please pass official networking majority locations interpretation interested foundation encrypted depend
countries copy containers admin straightforward representations unknown unicode summary site showing neither literal
life concept certificates careful terms perspective descriptive comes awssimplequeueservice zero report nature device
today released recently occurred hardware executes doing compiled clusters absolute transport timestamp testing removes
preceding minutes mentioned influence immediate explore continued compare clients social significantly self originally
matter historical facilities developers convention concurrent checks beyond almost words share issue gives count whereas
whatever viewing username trigger success subsequently save responsibility relevant registration properly looks looking
license levels interesting finding familiar exploration expect ensures double dependencies conventions congress conflict
compared comment children calculations assumes association affected transform superuser situation responses reporting
essential party valueerror validation static sign recent displaying discussion begins arithmetic accessible utility
storing smaller scripts protect metrics indexes headers handler forward formats editing country compute relation
redshift progress linux extended declared close independently circumstances placed person null clause assume transformed
searching requirement replacement power maintaining grant evaluated email efficient decisions attention printed
observations measure constitution browser body authenticate america solution revolution respective reserved register
produces persistent little importance generation everything easily early duration documented clear answer best someone
roles million catalog analyze unlike thousands test sure refers reason raises offers initially confusion component
charfield authority amazoncloudwatch algorithm views specialized show patterns integers individuals identifying embedded
disabled controls contributions build base thought terminated subject scientific release predefined population period
performing nineteenth mode internally initialize handled enough encryption descriptions depends conversion constraint
company became average asynchronous additionally tuple equal date amazonaws transfer question material launch imported
course combined callable array among alter product perhaps foreign accepts short notes maintenance explanation
efficiently dynamically complicated sets secure resolution record describing deployment converting causes wikimedia
treated templates style powerful matches main limit less formatted deleting customize contrast commonly becomes
awscloudformation attempts send notice direct affect entry thus know updates reasons effects software possibly
overridden necessarily lists left guidelines generating formatting extensions enterprise distinguish constructed
constraints completely center bucket activity organized generates advantage step high third occur script regions omitted
numeric increasingly backend taken performs lower interact enabling critical situations privileges mechanisms manipulate
identified flickr executing documents contribute updated refer nothing logical lines forms essentially desired along
things restrict ordinary negative increase great defining analysis allowing administrative seconds records happens
failure whose standards receiving president customers correctly construct community behaviors americans occurs
maintained background applicable whenever replication produced parts owner initialized illustrates astronomers servers
generic dynamic contrib contact qualified expansion done developed back automatic yourself university typical
transformation techniques tasks suitable sufficient statistics sending recognized notification machine listed indicate
environments economic easier convert controlled consistent challenges architecture items distributed stores starts
larger higher header temporary remaining privilege microsoft located libraries purposes major learn avoid technology
registered prefix introduced insert indicating implicitly raise restrictions managed capabilities updating translation
tools store referred processed primarily preferred points establish communicate cloudformation certificate advanced
administrators accept relationships international approximately ways logging bytes attempt times replaced once explicit
namespace dependent size members implementing greater entries central traditional human fundamental encountered
differently combination target studying referenced matching maintain initialization frequently endpoint displays
constant considerations comparison approach disable modifying look last explained container completed associate cause
again verify models handle actual years variety supplied sources received national mapping limitations invalid
integration filename established attached united procedures active potential endpoints page regular produce
notifications correct very interest index building much controlling website visible transactions subclasses schema
quickly purpose passing likely knowledge applies platform computer anything accessed memory replace limited century
appears mechanism accessing thinking relatively makes least having effectively developerguide convenience connecting
traffic minimum applied never match shared long takes similarly sensitive practice notation metadata full find distinct
concepts ignored finally enables boolean sample monitoring global binary space small print interpreted virtual stream
position physical path particularly filter accounts difficult connected valid rules eventually pattern usage programs
programming operator interactive independent image explains customer business apply accepted role requested constants
communication arbitrary amount meaning manager exactly earlier model exist empty compatible checking steps directories
making needs manually made session detail range follow event calls shown protection languages indicates framework
retrieve relationship project detailed assigned ability though identifiers keyword feature world tutorial sections
production none infrastructure exceptions discussed converted consists changing block better troubleshooting normal
length become organizations subclass relative password begin published political simply issues inside until states
expected entire download successfully returning definitions raised implements exists deprecated convenient override help
call american reading modules initial errors operators displayed works probably place next handling future destination
creation constructor enter authorization resulting others contained designed take search regardless installing
determines alternative specifically prevent install selected longer appear here warning removed experience events
transaction local doesn status problem discuss apireference themselves modified intended government configurations
specification providing prerequisites according field well still package follows false interfaces addresses able
synopsis significant responsible modify internet form delete part developer unless subsequent history fields protocol
generate basic characteristics remove effect around display cluster were execution true template read often normally
encoding continue administration receive primary maximum further syntax adding starting original numbers execute
implementations especially domain large known text state property procedure platforms distribution check cases across
expressions throughout queries element shows policies followed even represent generally databases beginning http
previously named difference separated certain view unique just tables successful images getting collection against
condition below defaults query performed open storage respectively outside allowed policy under three statements right
every represented credentials needed ensure problems groups private calling executed above recommend program present
input stored over manage managing enabled line point interpreter built underlying means later passed functionality
except differences determined components writing actually require complex columns region action processes external
people client represents allow integer content classes operating structures identifier django cloudwatch connect
sequence group enable added implement update representing related rather permission instructions column uses connections
define windows organization explain implemented found itself strings references public navigation been want response
installation html processing generated usually alternatively dictionary contents results network defines could context
requests questions creates write versions together overview location language custom consider configuring make identity
elements address understanding case special messages names being docs users included conditions recommended guide
actions work sometimes topics credit something extension depending many figure both identify various start although
format files perform performance specifying describes configured since document systems second installed character
separate previous library availability what internal file typically similar level representation therefore started
considered requirements need variables understand optionally message resource order error written them option expression
during code while specifies determine simple working common allows import immediately explicitly class most does list
output features general useful learning definition based attributes userguide given behavior like development choose
table those server variable several commands account exception changes settings python properties administrator request
type requires user would services result operation supports necessary cannot contain time always than running types
select addition equivalent already returned structure options security might complete directory characters attribute
includes objectives method same methods note compatibility into module data authentication then currently within changed
such describe change console service some instances configure setting chapter connection existing statement resources
corresponding include directly individual they described either must each where https specify appropriate process
modification associated defined control another provided optional single whether their current source called operations
after permissions object otherwise name environment string used details management your examples return returns
particular argument parameter interface arguments latest instead implementation multiple provide only through containing
first values value access applications there required system possible without database objects have will postgresql
created important supported contains also creating instance reference before version standard support should number
because when specific amazon including parameters more about additional however between command provides these
application section from documentation description specified introduction other configuration create functions with this
default function using which that automatically available different example following information`.replace(/\s+/g, ' '),
);
