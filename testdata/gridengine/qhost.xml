<?xml version='1.0'?>
<qhost xmlns:xsd="http://arc.liv.ac.uk/repos/darcs/sge/source/dist/util/resources/schemas/qhost/qhost.xsd">
 <host name='global'>
   <hostvalue name='arch_string'>-</hostvalue>
   <hostvalue name='num_proc'>-</hostvalue>
   <hostvalue name='m_socket'>-</hostvalue>
   <hostvalue name='m_core'>-</hostvalue>
   <hostvalue name='m_thread'>-</hostvalue>
   <hostvalue name='load_avg'>-</hostvalue>
   <hostvalue name='mem_total'>-</hostvalue>
   <hostvalue name='mem_used'>-</hostvalue>
   <hostvalue name='swap_total'>-</hostvalue>
   <hostvalue name='swap_used'>-</hostvalue>
 </host>
 <host name='vm'>
   <hostvalue name='arch_string'>lx-amd64</hostvalue>
   <hostvalue name='num_proc'>2</hostvalue>
   <hostvalue name='m_socket'>1</hostvalue>
   <hostvalue name='m_core'>2</hostvalue>
   <hostvalue name='m_thread'>2</hostvalue>
   <hostvalue name='load_avg'>0.46</hostvalue>
   <hostvalue name='mem_total'>23.5G</hostvalue>
   <hostvalue name='mem_used'>340.2M</hostvalue>
   <hostvalue name='swap_total'>0.0</hostvalue>
   <hostvalue name='swap_used'>0.0</hostvalue>
   <resourcevalue name='load_avg' dominance='hl'>0.463867</resourcevalue>
   <resourcevalue name='load_short' dominance='hl'>0.332520</resourcevalue>
   <resourcevalue name='load_medium' dominance='hl'>0.463867</resourcevalue>
   <resourcevalue name='load_long' dominance='hl'>0.224121</resourcevalue>
   <resourcevalue name='arch' dominance='hl'>lx-amd64</resourcevalue>
   <resourcevalue name='num_proc' dominance='hl'>2.000000</resourcevalue>
   <resourcevalue name='mem_free' dominance='hl'>23.206G</resourcevalue>
   <resourcevalue name='swap_free' dominance='hl'>0.000</resourcevalue>
   <resourcevalue name='virtual_free' dominance='hl'>23.206G</resourcevalue>
   <resourcevalue name='mem_total' dominance='hl'>23.538G</resourcevalue>
   <resourcevalue name='swap_total' dominance='hl'>0.000</resourcevalue>
   <resourcevalue name='virtual_total' dominance='hl'>23.538G</resourcevalue>
   <resourcevalue name='mem_used' dominance='hl'>340.176M</resourcevalue>
   <resourcevalue name='swap_used' dominance='hl'>0.000</resourcevalue>
   <resourcevalue name='virtual_used' dominance='hl'>340.176M</resourcevalue>
   <resourcevalue name='cpu' dominance='hl'>14.600000</resourcevalue>
   <resourcevalue name='m_topology' dominance='hl'>SCC</resourcevalue>
   <resourcevalue name='m_topology_inuse' dominance='hl'>SCC</resourcevalue>
   <resourcevalue name='m_socket' dominance='hl'>1.000000</resourcevalue>
   <resourcevalue name='m_core' dominance='hl'>2.000000</resourcevalue>
   <resourcevalue name='m_thread' dominance='hl'>2.000000</resourcevalue>
   <resourcevalue name='np_load_avg' dominance='hl'>0.231933</resourcevalue>
   <resourcevalue name='np_load_short' dominance='hl'>0.166260</resourcevalue>
   <resourcevalue name='np_load_medium' dominance='hl'>0.231933</resourcevalue>
   <resourcevalue name='np_load_long' dominance='hl'>0.112060</resourcevalue>
 <queue name='all.q'>
   <queuevalue qname='all.q' name='qtype_string'>BI</queuevalue>
   <queuevalue qname='all.q' name='slots_used'>4</queuevalue>
   <queuevalue qname='all.q' name='slots'>6</queuevalue>
   <queuevalue qname='all.q' name='slots_resv'>0</queuevalue>
   <queuevalue qname='all.q' name='state_string'></queuevalue>
 </queue>
 <queue name='low.q'>
   <queuevalue qname='low.q' name='qtype_string'>BI</queuevalue>
   <queuevalue qname='low.q' name='slots_used'>0</queuevalue>
   <queuevalue qname='low.q' name='slots'>6</queuevalue>
   <queuevalue qname='low.q' name='slots_resv'>0</queuevalue>
   <queuevalue qname='low.q' name='state_string'>d</queuevalue>
 </queue>
 </host>
</qhost>
