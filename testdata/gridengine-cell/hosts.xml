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
   <resourcevalue name='matlab' dominance='gc'>0.000000</resourcevalue>
   <resourcevalue name='token' dominance='gc'>2.000000</resourcevalue>
 </host>
 <host name='vm'>
   <hostvalue name='arch_string'>lx-amd64</hostvalue>
   <hostvalue name='num_proc'>2</hostvalue>
   <hostvalue name='m_socket'>1</hostvalue>
   <hostvalue name='m_core'>2</hostvalue>
   <hostvalue name='m_thread'>2</hostvalue>
   <hostvalue name='load_avg'>15.12</hostvalue>
   <hostvalue name='mem_total'>23.5G</hostvalue>
   <hostvalue name='mem_used'>794.4M</hostvalue>
   <hostvalue name='swap_total'>0.0</hostvalue>
   <hostvalue name='swap_used'>0.0</hostvalue>
   <resourcevalue name='matlab' dominance='gc'>0.000000</resourcevalue>
   <resourcevalue name='token' dominance='gc'>2.000000</resourcevalue>
   <resourcevalue name='load_avg' dominance='hl'>15.118164</resourcevalue>
   <resourcevalue name='load_short' dominance='hl'>9.958496</resourcevalue>
   <resourcevalue name='load_medium' dominance='hl'>15.118164</resourcevalue>
   <resourcevalue name='load_long' dominance='hl'>11.770020</resourcevalue>
   <resourcevalue name='arch' dominance='hl'>lx-amd64</resourcevalue>
   <resourcevalue name='num_proc' dominance='hl'>2.000000</resourcevalue>
   <resourcevalue name='mem_free' dominance='hl'>22.762G</resourcevalue>
   <resourcevalue name='swap_free' dominance='hl'>0.000</resourcevalue>
   <resourcevalue name='virtual_free' dominance='hl'>22.762G</resourcevalue>
   <resourcevalue name='mem_total' dominance='hl'>23.538G</resourcevalue>
   <resourcevalue name='swap_total' dominance='hl'>0.000</resourcevalue>
   <resourcevalue name='virtual_total' dominance='hl'>23.538G</resourcevalue>
   <resourcevalue name='mem_used' dominance='hl'>794.406M</resourcevalue>
   <resourcevalue name='swap_used' dominance='hl'>0.000</resourcevalue>
   <resourcevalue name='virtual_used' dominance='hl'>794.406M</resourcevalue>
   <resourcevalue name='cpu' dominance='hl'>74.200000</resourcevalue>
   <resourcevalue name='m_topology' dominance='hl'>SCC</resourcevalue>
   <resourcevalue name='m_topology_inuse' dominance='hl'>SCC</resourcevalue>
   <resourcevalue name='m_socket' dominance='hl'>1.000000</resourcevalue>
   <resourcevalue name='m_core' dominance='hl'>2.000000</resourcevalue>
   <resourcevalue name='m_thread' dominance='hl'>2.000000</resourcevalue>
   <resourcevalue name='np_load_avg' dominance='hl'>7.559082</resourcevalue>
   <resourcevalue name='np_load_short' dominance='hl'>4.979248</resourcevalue>
   <resourcevalue name='np_load_medium' dominance='hl'>7.559082</resourcevalue>
   <resourcevalue name='np_load_long' dominance='hl'>5.885010</resourcevalue>
   <resourcevalue name='scratch' dominance='hc'>2.000G</resourcevalue>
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
 <queue name='short.q'>
   <queuevalue qname='short.q' name='qtype_string'>BIP</queuevalue>
   <queuevalue qname='short.q' name='slots_used'>4</queuevalue>
   <queuevalue qname='short.q' name='slots'>6</queuevalue>
   <queuevalue qname='short.q' name='slots_resv'>0</queuevalue>
   <queuevalue qname='short.q' name='state_string'></queuevalue>
 </queue>
 <queue name='long.q'>
   <queuevalue qname='long.q' name='qtype_string'>BIP</queuevalue>
   <queuevalue qname='long.q' name='slots_used'>0</queuevalue>
   <queuevalue qname='long.q' name='slots'>4</queuevalue>
   <queuevalue qname='long.q' name='slots_resv'>0</queuevalue>
   <queuevalue qname='long.q' name='state_string'></queuevalue>
 </queue>
 <queue name='big.q'>
   <queuevalue qname='big.q' name='qtype_string'>BIP</queuevalue>
   <queuevalue qname='big.q' name='slots_used'>0</queuevalue>
   <queuevalue qname='big.q' name='slots'>8</queuevalue>
   <queuevalue qname='big.q' name='slots_resv'>0</queuevalue>
   <queuevalue qname='big.q' name='state_string'></queuevalue>
 </queue>
 <queue name='gpu.q'>
   <queuevalue qname='gpu.q' name='qtype_string'>BIP</queuevalue>
   <queuevalue qname='gpu.q' name='slots_used'>1</queuevalue>
   <queuevalue qname='gpu.q' name='slots'>4</queuevalue>
   <queuevalue qname='gpu.q' name='slots_resv'>0</queuevalue>
   <queuevalue qname='gpu.q' name='state_string'></queuevalue>
 </queue>
 <queue name='shut.q'>
   <queuevalue qname='shut.q' name='qtype_string'>BI</queuevalue>
   <queuevalue qname='shut.q' name='slots_used'>0</queuevalue>
   <queuevalue qname='shut.q' name='slots'>4</queuevalue>
   <queuevalue qname='shut.q' name='slots_resv'>0</queuevalue>
   <queuevalue qname='shut.q' name='state_string'>d</queuevalue>
 </queue>
 <queue name='probe.q'>
   <queuevalue qname='probe.q' name='qtype_string'>BI</queuevalue>
   <queuevalue qname='probe.q' name='slots_used'>0</queuevalue>
   <queuevalue qname='probe.q' name='slots'>1</queuevalue>
   <queuevalue qname='probe.q' name='slots_resv'>0</queuevalue>
   <queuevalue qname='probe.q' name='state_string'></queuevalue>
 </queue>
 </host>
</qhost>
